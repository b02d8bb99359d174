stop_after <- function(draws, chains = 4) {
  seen <- numeric(chains)
  function(batch) {
    seen[batch$chain] <<- max(batch$iterations)
    min(seen) < draws
  }
}

expect_same_run <- function(fit, expected) {
  parts <- c("draws", "log_lik", "summary", "divergent", "reason", "trustworthy")
  expect_true(identical(fit[parts], expected[parts]))
}

test_that("the callback sees each draw once, as the fit has it", {
  batches <- list()
  collect <- function(batch) batches <<- c(batches, list(batch))
  fit <- mcmc_sample(matrix_model, draws = 10000, seed = 1, callback = collect)
  second <- Filter(function(batch) batch$chain == 2, batches)
  expect_gt(length(second), 1)
  expect_equal(unlist(lapply(second, `[[`, "iterations")), 1:10000)
  expect_identical(do.call(rbind, lapply(second, `[[`, "draws")), as.matrix(fit)[10000 + 1:10000, ])
})

test_that("the callback can end an open-ended run, which is then summarised", {
  fit <- normal_fit(open_ended = TRUE, callback = stop_after(2000), quantiles = 0.1, log_likelihood = TRUE)
  expect_true(fit$trustworthy)
  expect_equal(fit$summary$mean, mean(fit$draws))
  expect_true("q10" %in% names(fit$summary))
  expect_identical(fit$draws, normal_fit(draws = nrow(fit$draws))$draws)
})

test_that("draws need not be kept", {
  total <- 0
  fit <- normal_fit(keep = FALSE, callback = function(batch) total <<- total + sum(batch$draws))
  expect_length(fit$draws, 0)
  expect_equal(fit$summary$mean, total / 4000)
})

test_that("an error in the callback is the caller's, even one that looks like a broken stream", {
  calls <- 0
  failing <- function(batch) {
    calls <<- calls + 1
    fail("UNAVAILABLE", "from within")
  }
  connections <- nrow(showConnections(all = TRUE))
  expect_refusal(normal_fit(callback = failing), "from within", "UNAVAILABLE")
  expect_identical(c(calls, nrow(showConnections(all = TRUE))), c(1, connections))
})

test_that("progress is shown", {
  log <- withr::local_tempfile()
  shown <- function() any(grepl("Sampling: [0-9,]+ of 1,000,000,000 draws", readLines(log, warn = FALSE)))
  withr::with_message_sink(log, {
    quietly(normal_fit(draws = 1e9, thin = 1000, time_budget = 60, progress = TRUE, callback = function(...) !shown()))
  })
  expect_true(shown())
})

test_that("a run that time cuts short holds just the draws that its summary covers, and can go on", {
  # However slow the machine, an extended run has draws.
  fit <- quietly(mcmc_extend(mcmc_sample("normal(0, 1)", seed = 1), time_budget = 0.2))
  expect_identical(fit$reason, "time")
  expect_lt(abs(fit$summary$mean - mean(fit$draws)), 1e-12)
  longer <- quietly(mcmc_extend(fit, 10))
  expect_identical(longer$draws, mcmc_sample("normal(0, 1)", seed = 1, draws = nrow(longer$draws))$draws)
})

test_that("an extended run is the run that was longer from the start, even after saving", {
  run <- function(...) quietly(normal_fit(sampler = "nuts", log_likelihood = TRUE, ...))
  path <- withr::local_tempfile()
  saveRDS(run(draws = 700), path)
  expect_same_run(quietly(mcmc_extend(readRDS(path), 500)), run(draws = 1200))
  longer <- quietly(mcmc_extend(readRDS(path), ess = 5000))
  expect_gte(longer$summary$ess_bulk, 5000)
  expect_identical(longer$draws, run(draws = nrow(longer$draws))$draws)
  expect_refusal(mcmc_extend(longer), "the run is complete")
  longer$draws <- longer$draws[1:10, , , drop = FALSE]
  expect_refusal(mcmc_extend(longer, 10), "reshaped")
})

test_that("checkpoints too large for one message are joined up", {
  run <- function(...) mcmc_sample("correlated_normal(dimension=20, correlation=0)", chains = 2, seed = 1, ...)
  fit <- run(draws = 20000)
  expect_gt(length(attr(fit, "state")$checkpoints[["2"]]$pieces), 1)
  expect_same_run(mcmc_extend(fit, 100), run(draws = 20100))
})

test_that("a run that sends no draws can be extended", {
  expect_same_run(mcmc_extend(normal_fit(summarise = "mu"), 100), normal_fit(summarise = "mu", draws = 1100))
})

test_that("chains of unequal length are extended to the longest", {
  run <- function(...) quietly(mcmc_sample("banana", sampler = "slice", seed = 1, ...))
  fit <- run(draws = 1e6, callback = function(batch) max(batch$iterations) < 100)
  longer <- quietly(mcmc_extend(fit, 1))
  expect_gte(nrow(longer$draws), 100)
  expect_same_run(longer, run(draws = nrow(longer$draws)))
})

test_that("a run that was cut short can be finished", {
  run <- function(...) mcmc_sample("banana", sampler = "slice", draws = 50000, seed = 1, ...)
  quietly(expect_warning(fit <- run(callback = stop_after(5000)), "mcmc_extend"))
  expect_false(fit$trustworthy)
  expect_lt(nrow(fit$draws), 50000)
  expect_same_run(mcmc_extend(fit), run())
})

test_that("an interrupt keeps the draws so far, and leaves the server usable", {
  skip_on_os("windows")
  session <- local_r({
    announced <- FALSE
    announce <- function(batch) {
      if (!announced && max(batch$iterations) > 100) cat("sampling\n")
      announced <<- max(batch$iterations) > 100
      TRUE
    }
    run <- function(...) suppressWarnings(hastings::mcmc_sample("normal(0, 1)", chains = 1, thin = 1000, seed = 1, ...))
    fit <- run(draws = 1e9, callback = announce)
    same <- identical(fit$draws, run(draws = nrow(fit$draws))$draws)
    cat(fit$reason, nrow(fit$draws) > 100, same, all.equal(fit$summary$mean, mean(fit$draws)), "\n")
  })
  expect_identical(next_line(session), "sampling")
  session$interrupt()
  expect_identical(next_line(session), "cancelled TRUE TRUE TRUE")
})

# The output is larger than the buffers between the server and R, so the server cannot finish early.
long_run <- function(...) {
  model <- "model { m ~ dnorm(0, 1); for (i in 1:100) { y[i] ~ dnorm(m, 1) } }"
  mcmc_sample(model, list(y = sin(1:100)), sampler = "slice", log_likelihood = TRUE, seed = 1, ...)
}

test_that("a run survives its server's being killed, and stopped, with the same result", {
  frame <- environment()
  server <- local_server()
  signals <- c(tools::SIGKILL, tools::SIGTERM, tools::SIGKILL)
  seen <- 0
  sabotage <- function(batch) {
    seen <<- seen + nrow(batch$draws)
    if (seen < 20000 || length(signals) == 0) return()
    server$process$signal(signals[1])
    if (signals[1] == tools::SIGKILL) server$process$wait()
    restart <- function() server <<- local_server(listen = server$address, frame = frame)
    wait_until(function() !inherits(try(restart(), silent = TRUE), "try-error"))
    signals <<- signals[-1]
    seen <<- -10000
  }
  fit <- long_run(draws = 40000, callback = sabotage, server = server$address)
  expect_length(signals, 0)
  expect_same_run(fit, long_run(draws = 40000))
})

test_that("a private server that dies is replaced, and the run goes on", {
  first <- NULL
  sabotage <- function(batch) {
    if (is.null(first)) (first <<- private$process)$kill()
  }
  fit <- long_run(ess = 60000, callback = sabotage)
  expect_false(first$get_pid() == private$process$get_pid())
  expect_same_run(fit, long_run(ess = 60000))
})

test_that("a server that stays away leaves the draws so far, to be finished elsewhere", {
  withr::local_options(hastings.patience = 0.2)
  server <- local_server()
  sabotage <- function(batch) {
    if (max(batch$iterations) > 1000) server$process$kill()
    TRUE
  }
  expect_warning(fit <- long_run(draws = 30000, callback = sabotage, server = server$address), "stream broke")
  expect_identical(fit$reason, "broken")
  expect_same_run(mcmc_extend(fit), long_run(draws = 30000))
  expect_refusal(normal_fit(server = server$address), paste("no answer from", server$address), "UNAVAILABLE")
})
