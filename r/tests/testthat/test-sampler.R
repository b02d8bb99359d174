test_that("every field of a request and of a sampler can be set from R", {
  fields <- function(type) names(as.list(descriptor(type)))
  expect_setequal(fields("Sampler"), names(formals(mcmc_sampler)))
  internal <- c("diagnostics_every", "checkpoint_every", "final_checkpoints", "resume", "received", "part")
  expect_setequal(setdiff(fields("SampleRequest"), names(formals(mcmc_sample))), c(names(field_arguments), internal))
})

test_that("a sampler's settings reach their fields", {
  sampler <- new_sampler(mcmc_sampler(
    "metropolis-hastings", "normal(0, 1)", "accept-reject", centre = 1:2, matrix = rbind(1:2, 3:4),
    log_envelope_constant = 0, transform = TRUE, target_acceptance = 0.3, slice_width = 2, max_tree_depth = 5,
    metric = "low-rank"
  ))
  expected <- RProtoBuf::readASCII(descriptor("Sampler"), '
    method: METHOD_METROPOLIS_HASTINGS proposal { text: "normal(0, 1)" } form: FORM_ACCEPT_REJECT
    centre: [1, 2] matrix: [1, 2, 3, 4] log_envelope_constant: 0 transform: true target_acceptance: 0.3
    slice_width: 2 max_tree_depth: 5 metric: METRIC_LOW_RANK')
  expect_identical(RProtoBuf::serialize(sampler, NULL), RProtoBuf::serialize(expected, NULL))
  expect_output(print(mcmc_block("a", mcmc_sampler("nuts"))), 'values: "a".*NUTS')
})

test_that("a random walk accepts at the known rate", {
  fit <- mcmc_sample("normal(0, 1)", sampler = mcmc_sampler("metropolis", "normal(0, 2)"), draws = 20000, seed = 1)
  # (2 / pi) atan(2 / 2). Successive acceptances are all but independent.
  expect_lt(abs(fit$acceptance_rate - 0.5), 4.5 * 0.5 / sqrt(80000))
})

test_that("accept-reject keeps one candidate in c", {
  sampler <- mcmc_sampler("rejection", "uniform(0, 1)", envelope_constant = 4)
  fit <- mcmc_sample("beta(2, 2)", sampler = sampler, seed = 1)
  expect_lt(abs(fit$rejection$candidates / fit$rejection$accepted - 4), 4.5 * sqrt(12 / 4000))
  expect_identical(fit$rejection$basis, "given")
})

test_that("Gibbs blocks have their own samplers", {
  fit <- mcmc_sample(
    "model { a ~ dnorm(0, 1); b ~ dnorm(a, 1); y ~ dnorm(b, 1) }", list(y = 3), ess = 1000, seed = 1,
    sampler = "gibbs", blocks = list("a", mcmc_block("b", "slice")), random_scan = TRUE
  )
  expect_match(fit$plan, "slice", all = FALSE, ignore.case = TRUE)
  expect_lt(max(abs(fit$summary$mean - 1:2) / fit$summary$mcse_mean), 4.5)
})
