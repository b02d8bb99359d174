fit <- mcmc_sample(
  "model { s ~ dexp(1); for (i in 1:2) { for (j in 1:3) { a[i, j] ~ dnorm(10 * i + j, 1) } } }",
  monitor = c("s", "a"), chains = 3, thin = 2, seed = 1
)

test_that("posterior takes a fit, and agrees with the server's summary", {
  skip_if_not_installed("posterior")
  theirs <- posterior::summarise_draws(fit, "mean", "sd", "mcse_mean", "quantile2", "rhat", "ess_bulk", "ess_tail")
  expect_identical(theirs$variable, summary(fit)$variable)
  for (column in names(theirs)[-1]) expect_equal(as.double(theirs[[column]]), summary(fit)[[column]], tolerance = 1e-6)
  expect_equal(round(unname(mean(posterior::as_draws_rvars(fit)$a))), rbind(11:13, 21:23))
  expect_identical(posterior::as_draws_df(fit)[["a[2,1]"]], as.data.frame(fit)[["a[2,1]"]])
  expect_identical(posterior::as_draws_df(fit)$.chain, as.data.frame(fit)$.chain)
})

test_that("coda takes a fit", {
  skip_if_not_installed("coda")
  chains <- coda::as.mcmc.list(fit)
  expect_equal(c(coda::nchain(chains), coda::niter(chains), coda::thin(chains)), c(3, 1000, 2))
  expect_identical(as.vector(chains[[2]][, "a[1,3]"]), fit$draws[, 2, "a[1,3]"])
  expect_lt(coda::gelman.diag(fit)$mpsrf, 1.05)
  expect_named(coda::effectiveSize(fit), summary(fit)$variable)
  expect_identical(coda::HPDinterval(fit, prob = 0.5), coda::HPDinterval(chains, prob = 0.5))
  expect_identical(coda::niter(window(fit, start = 1002)), 500L)
  withr::with_pdf(withr::local_tempfile(), expect_no_error(plot(fit)))
  expect_identical(coda::varnames(coda::as.mcmc.list(normal_fit())), "mu")
})

test_that("bayesplot takes a fit", {
  skip_if_not_installed("bayesplot")
  plot <- bayesplot::mcmc_trace(fit, pars = "a[2,3]")
  expect_identical(plot$data$value[plot$data$chain == 3], fit$draws[, 3, "a[2,3]"])
  expect_equal(bayesplot::mcmc_intervals_data(fit)$m, summary(fit)$q50)
})

test_that("loo takes the log likelihoods", {
  skip_if_not_installed("loo")
  fit <- quietly(normal_fit(log_likelihood = TRUE, criteria = TRUE))
  expect_equal(suppressWarnings(loo::waic(fit$log_lik))$estimates["waic", 1], fit$criteria[["waic"]], tolerance = 1e-4)
})

test_that("a fit prints briefly, to a precision that suits each value", {
  expect_output(print(fit), "3 chains of 1,000 draws, from seed 1.*mean +mcse +sd +q5.*a\\[2,3] +2[23][.]")
  expect_output(print(fit, rows = 2), "and 5 more values")
  expect_identical(
    format_near(c(1234.5678, -0.001, 2.5e-12, 3, NA, Inf, 0), c(0.02, 0.1, 1e-14, 0, 1, NA, 1e-12)),
    c("1234.57", "0.0", "2.50e-12", "3", "-", "Inf", "0e+00")
  )
})
