test_that("a fault in a model is an error with its line", {
  path <- withr::local_tempfile(lines = c("model {", "  x ~ dnrm(0, 1)  # 100% \u00e9", "}"), fileext = ".bug")
  expect_refusal(mcmc_sample(path), paste0(basename(path), ":2:7: .*dnrm.*\n.*# 100% "))
})

test_that("the server's other refusals are errors", {
  expect_refusal(mcmc_sample("gamma(shape=-1, rate=1)"), "shape")
  expect_refusal(normal_fit(monitor = "sigma"), "^monitor: .*no variable \"sigma\"")
  expect_refusal(normal_fit(without = "nothing"), "nothing")
  expect_refusal(normal_fit(chains = 1e5), "chains", "RESOURCE_EXHAUSTED")
})

test_that("a request past the server's size is refused at once", {
  server <- local_server("--max-request", "1")
  large <- list(y = numeric(2e6))
  expect_refusal(mcmc_sample(normal_model, large, server = server$address), "larger", "RESOURCE_EXHAUSTED")
})

test_that("bad arguments are refused by name", {
  expect_refusal(normal_fit(draws = 10.5), "`draws` must be a whole number .* not 10.5")
  expect_refusal(normal_fit(warmup = -1), "`warmup`.* not -1")
  expect_refusal(normal_fit(thin = 2^32 + 1), "`thin`")
  expect_refusal(normal_fit(trace = NA), "`trace` must be TRUE or FALSE")
  expect_refusal(normal_fit(sampler = "hmc"), "`sampler` must be one of \"auto\", .* not \"hmc\"")
  expect_refusal(normal_fit(n.iter = 10), "did you mean `draws`")
  expect_refusal(normal_fit(sampeler = "nuts"), "did you mean `sampler`")
  expect_refusal(mcmc_sample("normal(0, 1)", seed = 2^53), "`seed`")
  expect_refusal(mcmc_sample("missing.bug"), "no model file missing.bug")
  expect_refusal(mcmc_sample(3), "`model` must be")
})

test_that("chains that disagree bring a warning, and their draws", {
  warnings <- list()
  fit <- withCallingHandlers(
    mcmc_sample(
      "normal(0, 1)", inits = list(list(x = -3), list(x = 3)), seed = 1,
      sampler = mcmc_sampler("metropolis", "normal(0, 0.001)")
    ),
    hastings_warning = function(warning) {
      warnings[[warning$kind]] <<- warning
      invokeRestart("muffleWarning")
    }
  )
  expect_true(warnings[["high-rhat"]]$grave)
  expect_false(fit$trustworthy)
  expect_identical(dim(fit$draws), c(1000L, 2L, 1L))
  expect_output(print(fit), "R-hat.*not to be trusted")
})

test_that("unused data bring a warning", {
  expect_warning(mcmc_sample(normal_model, c(normal_data, spare = 1), seed = 1), "spare", class = "hastings_warning")
})
