# Samples a model, a catalogue entry or a family.
mcmc_sample <- function(model, data = list(), monitor = NULL, inits = NULL, chains = NULL,
                        draws = NULL, ess = NULL, warmup = NULL, thin = 1, seed = NULL, ...,
                        sampler = "auto", blocks = NULL, random_scan = FALSE, without = NULL,
                        ess_of = NULL, time_budget = NULL, open_ended = FALSE,
                        summarise = NULL, estimate = NULL, quantiles = NULL, marginal = NULL, marginal_grid = NULL,
                        log_likelihood = FALSE, predictive = "none", criteria = FALSE, trace = FALSE,
                        callback = NULL, keep = TRUE, progress = interactive(),
                        server = getOption("hastings.server")) {
  check_no_dots(...)
  chains <- check_count(chains) %||% if (is_list_of_lists(inits)) length(inits) else 4
  request <- encode(
    "SampleRequest",
    target = new_target(model, data, as_server(server)),
    starts = new_starts(inits, chains),
    chains = chains,
    seed = check_seed(seed) %||% sample.int(.Machine$integer.max, 1),
    warmup = check_steps(warmup),
    thin = check_count(thin),
    sampler = new_sampler(sampler),
    blocks = new_blocks(blocks),
    random_scan = check_flag(random_scan),
    without = check_strings(without),
    monitors = check_strings(monitor),
    summaries = check_strings(summarise),
    estimates = check_strings(estimate),
    quantiles = check_numbers(quantiles),
    marginals = check_strings(marginal),
    marginal_grid = check_numbers(marginal_grid),
    log_likelihood = check_flag(log_likelihood),
    predictive = enum_number("Predictive", predictive, "none"),
    criteria = check_flag(criteria),
    trace = check_flag(trace)
  )
  state <- list(
    request = request, keep = isTRUE(check_flag(keep)),
    received = numeric(chains), divergent = matrix(0, 0, 2), checkpoints = list()
  )
  rule <- stop_rule(draws, ess, ess_of, time_budget, open_ended)
  complete_run(new_run(state, rule), as_server(server), check_function(callback), check_flag(progress))
}

# Takes a fit's chains further, with no new warm-up.
mcmc_extend <- function(fit, draws = NULL, ess = NULL, ess_of = NULL, time_budget = NULL, open_ended = FALSE,
                        callback = NULL, progress = interactive(), server = getOption("hastings.server")) {
  check_fit(fit)
  state <- attr(fit, "state")
  rule <- stop_rule(draws, ess, ess_of, time_budget, open_ended)
  if (!is.null(rule$draws)) {
    # No chain can go back, and one that was cut short may be ahead of the others.
    reached <- draws_reached(state)
    rule$draws <- check_count(max(min(reached) + rule$draws, reached), "draws")
  }
  if (length(rule) == 0) {
    if (!fit$reason %in% c("cancelled", "broken")) refuse("the run is complete: ask for more `draws`, or for an `ess`")
    rule <- state$rule
  }
  run <- new_run(state, rule, held_batches(fit))
  complete_run(run, as_server(server), check_function(callback), check_flag(progress))
}

# A run that sends no draws tells of them only in its checkpoints.
draws_reached <- function(state) {
  saved <- state$checkpoints[as.character(seq_along(state$received))]
  pmax(state$received, vapply(saved, function(checkpoint) checkpoint$draws %||% 0, 0))
}

stop_rule <- function(draws, ess, ess_of, time_budget, open_ended) {
  rule <- list(
    draws = check_count(draws), ess = check_count(ess), ess_of = check_strings(ess_of),
    time_budget = check_seconds(time_budget), open_ended = if (isTRUE(check_flag(open_ended))) TRUE
  )
  rule[lengths(rule) > 0]
}

# What the arguments of rjags and its kin are called here.
familiar_arguments <- c(
  file = "model", model.file = "model", variable.names = "monitor", parameters.to.save = "monitor",
  n.chains = "chains", n.iter = "draws", iter = "draws", n.adapt = "warmup", n.burnin = "warmup", n.thin = "thin",
  quiet = "progress", progress.bar = "progress", init = "inits", monitors = "monitor"
)

check_no_dots <- function(...) {
  if (...length() == 0) return()
  name <- c(...names(), "")[1]
  if (is.na(name) || name == "") refuse("the arguments after `seed` must be named")
  own <- names(formals(mcmc_sample))
  meant <- c(familiar_arguments[names(familiar_arguments) == name], own[utils::adist(name, own) <= 2])
  hint <- if (length(meant) > 0) sprintf(": did you mean `%s`?", meant[[1]]) else ""
  refuse("there is no argument `%s`%s", name, hint)
}
