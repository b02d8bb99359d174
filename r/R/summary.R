# The server's summary, as data frames and lists.

read_summary <- function(summary) {
  values <- statistics_table(summary$values, summary$probabilities)
  values <- values[r_order(values$variable), ]
  rownames(values) <- NULL
  list(
    summary = values,
    estimates = if (summary$has("estimates")) statistics_table(summary$estimates, summary$probabilities),
    marginals = if (summary$has("marginals")) lapply(by_name(summary$marginals), marginal_table),
    criteria = if (summary$has("criteria")) unlist(as.list(summary$criteria)),
    rejection = if (summary$has("rejection")) read_rejection(summary$rejection),
    acceptance_rate = if (summary$has("acceptance_rate")) summary$acceptance_rate,
    status = status_table(summary$status),
    warnings = message_table(summary$warnings, kind = "", message = "", grave = NA),
    trustworthy = summary$trustworthy,
    reason = enum_names("StopReason", summary$reason),
    notes = as_utf8(summary$notes)
  )
}

# The columns are named as in posterior::summarise_draws().
statistics_table <- function(messages, probabilities) {
  table <- message_table(
    messages,
    name = "", mean = 0, sd = 0, mcse_mean = 0, mcse_sd = 0, rhat = 0, ess_bulk = 0, ess_tail = 0
  )
  quantiles <- matrix(
    vapply(messages, `[[`, probabilities, "quantiles"), length(messages), length(probabilities),
    byrow = TRUE, dimnames = list(NULL, sprintf("q%.10g", 100 * probabilities))
  )
  numbers <- cbind(table[2:5], quantiles, table[6:8])
  numbers[] <- lapply(numbers, function(x) replace(x, is.nan(x), NA))
  cbind(variable = table$name, numbers)
}

marginal_table <- function(marginal) {
  fields <- as.list(marginal)
  table <- list2DF(fields[c("grid", "density", "mcse", "lower", "upper")])
  structure(table, discrete = fields$discrete, exact = fields$exact)
}

read_rejection <- function(rejection) {
  fields <- as.list(rejection)
  fields$basis <- enum_names("Basis", fields$basis)
  fields
}

status_table <- function(messages) {
  table <- message_table(messages, chain = 0, warmup = 0, draws = 0, acceptance_rate = 0)
  ran_nuts <- vapply(messages, RProtoBuf::has, NA, "nuts")
  if (!any(ran_nuts)) return(table)
  nuts <- message_table(
    lapply(messages, `[[`, "nuts"),
    divergent = 0, saturated = 0, mean_tree_depth = 0, deepest = 0, ebfmi = 0
  )
  nuts[!ran_nuts, ] <- NA
  cbind(table, nuts)
}

# A call that is cut short brings no summary. This one has the server's statistics of the
# draws that all chains have, and the rest from its last report of progress.
partial_summary <- function(run, ending, server) {
  result <- read_summary(run$diagnostics %||% new_message("Summary"))
  fresh <- if (ending$reason != "broken") summarise_held(run, server)
  if (!is.null(fresh)) {
    result$summary <- rbind(fresh$summary, result$summary[!result$summary$variable %in% fresh$summary$variable, ])
    result$warnings <- rbind(fresh$warnings, result$warnings)
  }
  # That is how an open-ended run is meant to end.
  if (is.null(fresh) || !isTRUE(run$rule$open_ended)) {
    lacking <- length(run$columns$name) > 0 && min(run$received) == 0
    moment <- if (lacking) "every chain had a draw" else "the server could judge it"
    message <- sprintf("%s before %s. mcmc_extend() goes on from there.", ending$cause, moment)
    result$warnings <- rbind(data.frame(kind = "interrupted", message = message, grave = TRUE), result$warnings)
  }
  result$trustworthy <- !any(result$warnings$grave)
  result$reason <- ending$reason
  result
}

# Gives NULL if there is nothing to summarise, or after a failure or a second interrupt, so that the draws survive.
summarise_held <- function(run, server) {
  monitored <- run$columns$name[run$columns$part %in% "draws"]
  if (!run$keep || min(run$received) == 0 || length(monitored) == 0) return(NULL)
  tryCatch(
    {
      setup <- new_message(
        "SummarizeSetup",
        columns = run$columns$name, chains = length(run$received), monitors = monitored,
        quantiles = decode("SampleRequest", run$request)$quantiles
      )
      common <- cut_batches(run$batches, min(run$received))$common
      draws <- lapply(common, function(batch) write_draws(batch$chain, batch$values))
      read_summary(grpc_ask(server, "Summarize", c(list(encode("SummarizeRequest", setup = setup)), draws))$summary)
    },
    hastings_error = function(error) NULL,
    interrupt = function(condition) NULL
  )
}
