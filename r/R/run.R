# One run, which lasts for several calls if its stream breaks.

checkpoint_seconds <- 5

# How long to go on calling with nothing new. A server that never answered is more likely a wrong address.
patience_seconds <- function(run) min(getOption("hastings.patience", 60), if (is.null(run$start)) 1.5)

# A run's `state` is what a fit needs to be extended: the `request` less its stop rule, whether to `keep`
# draws, how many of each chain's were `received`, which were `divergent`, and the latest `checkpoints`.
new_run <- function(state, rule, batches = list()) {
  run <- list2env(state)
  run$rule <- rule
  run$batches <- batches
  run$began <- Sys.time()
  run$warned <- character()
  run
}

# Follows a run to its end, and gives its fit. An interrupt keeps the draws so far, if there are any.
complete_run <- function(run, server, callback, progress) {
  run$callback <- callback
  run$progress <- if (isTRUE(progress)) new_progress(run$rule)
  ending <- withRestarts(
    tryCatch(
      withCallingHandlers(follow_run(run, server), interrupt = function(condition) {
        if (has_results(run)) invokeRestart("end_run", interruption("The run was interrupted"))
      }),
      finally = clear_progress(run$progress)
    ),
    end_run = identity
  )
  fit <- new_fit(run, if (is.null(ending)) read_summary(run$summary) else partial_summary(run, ending, server))
  for (i in seq_len(nrow(fit$warnings))) warn(fit$warnings$message[i], fit$warnings$kind[i], fit$warnings$grave[i])
  fit
}

has_results <- function(run) !is.null(run$start) && (any(run$received > 0) || isTRUE(run$diagnostics$draws > 0))

interruption <- function(cause) list(reason = "cancelled", cause = cause)

# Calls until the summary comes. Gives NULL then, or says why the run had to end without one.
follow_run <- function(run, server) {
  waited <- 0
  repeat {
    called <- Sys.time()
    broken <- call_once(run, server)
    if (!is.null(run$summary)) return(NULL)
    waited <- if (run$advanced) 0 else waited + seconds_since(called)
    if (waited >= patience_seconds(run)) break
    pause <- min(max(waited, 0.05), 2)
    Sys.sleep(pause)
    waited <- waited + pause
  }
  if (!has_results(run)) stop(broken)
  list(reason = "broken", cause = sprintf("The stream broke (%s)", conditionMessage(broken)))
}

# Gives the error that broke the stream. Any other error is the caller's.
call_once <- function(run, server) {
  run$pieces <- list()
  run$in_callback <- run$advanced <- FALSE
  withRestarts(
    withCallingHandlers(
      {
        grpc_call(server, "Sample", list(next_request(run)), function(bytes) receive_message(run, bytes))
        if (is.null(run$summary)) fail("UNAVAILABLE", "the stream ended with no summary")
      },
      hastings_error = function(error) {
        if (error$code == "UNAVAILABLE" && !run$in_callback) invokeRestart("call_again", error)
      }
    ),
    call_again = identity
  )
}

seconds_since <- function(time) as.double(Sys.time() - time, units = "secs")

next_request <- function(run) {
  rule <- run$rule
  if (!is.null(rule$time_budget)) {
    spent <- if (is.null(run$start)) 0 else seconds_since(run$began)
    rule$time_budget <- duration(max(rule$time_budget - spent, 1e-3))
  }
  resuming <- list(
    checkpoint_every = duration(checkpoint_seconds), final_checkpoints = TRUE,
    resume = lapply(unname(run$checkpoints), function(saved) join_event(saved$pieces)$checkpoint),
    received = if (any(run$received > 0)) run$received
  )
  join_bytes(list(run$request, do.call(encode, c("SampleRequest", rule, resuming))))
}

join_event <- function(pieces) decode("SampleResponse", join_bytes(pieces))

receive_message <- function(run, bytes) {
  batch <- if (length(run$pieces) == 0) read_draws(bytes)
  if (!is.null(batch)) return(receive_draws(run, batch))

  piece <- decode("SampleResponse", bytes)
  run$pieces <- c(run$pieces, list(bytes))
  if (piece$continued) return()
  pieces <- run$pieces
  run$pieces <- list()
  kind <- Find(piece$has, c("start", "draws", "checkpoint", "diagnostics", "summary")) %||% "unknown"
  switch(kind,
    start = receive_start(run, join_event(pieces)$start),
    draws = receive_draws(run, as_batch(join_event(pieces)$draws)),
    checkpoint = receive_checkpoint(run, pieces),
    diagnostics = {
      run$diagnostics <- join_event(pieces)$diagnostics
      show_progress(run$progress, run$diagnostics)
    },
    summary = run$summary <- join_event(pieces)$summary
  )
}

receive_start <- function(run, start) {
  plan <- start$plan
  run$columns <- read_columns(plan$columns)
  run$start <- start
  for (message in setdiff(as_utf8(plan$warnings), run$warned)) {
    run$warned <- c(run$warned, message)
    warn(message)
  }
}

# A checkpoint can be as large as the draws, so it stays in pieces until it is needed. The first has its numbers.
receive_checkpoint <- function(run, pieces) {
  first <- join_event(pieces[1])$checkpoint
  chain <- as.character(first$chain)
  saved <- list(draws = as.double(first$draws), pieces = pieces)
  if (!identical(run$checkpoints[[chain]], saved)) run$advanced <- TRUE
  run$checkpoints[[chain]] <- saved
}

receive_draws <- function(run, batch) {
  expected <- run$received[batch$chain] + 1
  if (!isTRUE(batch$iteration == expected)) {
    fail("DATA_LOSS", sprintf("chain %d went on from draw %.0f, not %.0f", batch$chain, batch$iteration, expected))
  }
  suspendInterrupts({
    if (run$keep) append_batch(run, batch)
    if (length(batch$divergent) > 0) run$divergent <- rbind(run$divergent, cbind(batch$chain, batch$divergent))
    run$received[batch$chain] <- run$received[batch$chain] + batch$count
  })
  run$advanced <- TRUE
  if (is.null(run$callback)) return()

  draws <- batch_matrix(batch)[, run$columns$order, drop = FALSE]
  colnames(draws) <- run$columns$name[run$columns$order]
  run$in_callback <- TRUE
  verdict <- run$callback(list(chain = batch$chain, iterations = batch_rows(batch), draws = draws))
  run$in_callback <- FALSE
  if (isFALSE(verdict)) invokeRestart("end_run", interruption("The callback stopped the run"))
}

# Taking the list out of the environment lets R grow it in place.
append_batch <- function(run, batch) {
  batches <- run$batches
  run$batches <- NULL
  batches[[length(batches) + 1]] <- batch
  run$batches <- batches
}
