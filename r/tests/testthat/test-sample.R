test_that("a family's draws follow it", {
  fit <- mcmc_sample("gamma(shape=3, rate=2)", draws = 2500, seed = 1)
  expect_identical(dim(fit$draws), c(2500L, 4L, 1L))
  expect_gt(ks.test(as.vector(fit$draws), "pgamma", 3, 2)$p.value, 1e-4)
  expect_true(fit$trustworthy)
  expect_identical(fit$reason, "draws")
})

test_that("a run to an ESS finds the closed form", {
  fit <- normal_fit(ess = 4000, sampler = "nuts", estimate = "mu > 1.5", quantiles = c(0.025, 0.975))
  sd <- 1 / sqrt(normal_precision)
  expect_identical(fit$reason, "ess")
  expect_gte(fit$summary$ess_bulk, 4000)
  expect_lt(abs(fit$summary$mean - normal_mean), 4.5 * fit$summary$mcse_mean)
  expect_lt(abs(fit$summary$sd - sd), 4.5 * fit$summary$mcse_sd)
  expect_lt(abs(fit$estimates$mean - pnorm(1.5, normal_mean, sd, FALSE)), 4.5 * fit$estimates$mcse_mean)
  expect_equal(c(fit$summary$q2.5, fit$summary$q97.5), unname(quantile(fit$draws, c(0.025, 0.975))))
})

test_that("a catalogue entry takes data", {
  fit <- mcmc_sample("conversion", list(trials = c(100, 50), successes = c(10, 20)), monitor = "rate", seed = 1)
  expect_lt(max(abs(fit$summary$mean - c(11 / 102, 21 / 52)) / fit$summary$mcse_mean), 4.5)
  expect_true("conversion" %in% mcmc_targets()$catalogue$name)
})

test_that("a model can be text, lines, a path or a connection", {
  path <- withr::local_tempfile(lines = normal_model, fileext = ".bug")
  connection <- withr::local_connection(textConnection(normal_model))
  for (model in list(path, readLines(path), connection)) {
    expect_identical(mcmc_sample(model, normal_data, seed = 1)$draws, normal_fit()$draws)
  }
  writeBin(c(charToRaw("# Jos"), as.raw(0xe9), charToRaw(paste0("\n", normal_model))), path)
  expect_identical(mcmc_sample(path, normal_data, seed = 1)$draws, normal_fit()$draws)
})

test_that("the seed, or set.seed(), fixes the draws", {
  unseeded <- function(seed) withr::with_seed(seed, mcmc_sample("normal(0, 1)"))
  expect_identical(unseeded(1)$draws, unseeded(1)$draws)
  expect_false(identical(unseeded(1)$draws, unseeded(2)$draws))
  expect_identical(mcmc_sample("normal(0, 1)", seed = unseeded(1)$seed)$draws, unseeded(1)$draws)
  expect_identical(mcmc_sample("normal(0, 1)", seed = 2^53 - 1)$seed, 2^53 - 1)
})

test_that("thinning keeps the last of every so many steps", {
  every <- normal_fit(draws = 3000, sampler = "slice")
  expect_identical(normal_fit(thin = 3, sampler = "slice")$draws, every$draws[3 * 1:1000, , , drop = FALSE])
})

test_that("the extra columns have parts of their own", {
  fit <- quietly(normal_fit(log_likelihood = TRUE, predictive = "posterior", trace = TRUE, criteria = TRUE))
  expect_identical(dimnames(fit$draws)$variable, "mu")
  expect_equal(fit$log_lik[, , "log_lik.y[3]"], dnorm(normal_data$y[3], fit$draws[, , "mu"], 0.5, log = TRUE))
  expect_mean((mcmc_array(fit, "rep.y")[, , 2] - fit$draws[, , "mu"])^2, 0.25, 0.25 * sqrt(2))
  expect_true(".acceptance" %in% dimnames(fit$trace)$variable)
  expect_equal(fit$criteria[["mean_deviance"]], -2 * sum(fit$log_lik) / 4000)
})

test_that("values can be summarised without their draws, and marginal densities estimated", {
  fit <- normal_fit(summarise = "mu", marginal = "mu", marginal_grid = c(1, 1.5))
  expect_null(fit$draws)
  expect_lt(abs(fit$summary$mean - normal_mean), 4.5 * fit$summary$mcse_mean)
  expect_equal(fit$marginals$mu$density, dnorm(c(1, 1.5), normal_mean, 1 / sqrt(normal_precision)), tolerance = 1e-3)
  expect_output(print(fit), "4 chains of 1,000 draws")
  expect_refusal(as.matrix(fit), "no draws")
})

test_that("a draw too wide for one message is joined up", {
  size <- 300000
  fit <- quietly(mcmc_sample(
    "model { m ~ dnorm(0, 1); for (i in 1:length(y)) { y[i] ~ dnorm(m, 1) } }", list(y = seq_len(size) / size),
    chains = 1, draws = 2, seed = 1, log_likelihood = TRUE
  ))
  expect_equal(unname(fit$log_lik[2, 1, ]), dnorm(seq_len(size) / size, fit$draws[2, 1, "m"], log = TRUE))
})

test_that("divergences are those of the trace", {
  fit <- quietly(mcmc_sample("funnel", sampler = "nuts", trace = TRUE, seed = 1))
  traced <- which(fit$trace[, , ".divergent"] == 1, arr.ind = TRUE)
  expect_gt(nrow(traced), 0)
  expect_equal(unname(as.matrix(fit$divergent[c("iteration", "chain")])), unname(traced))
})
