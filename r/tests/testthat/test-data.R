# Every element differs, and tells its indices.
coded <- function(...) {
  dims <- c(...)
  array(as.vector(arrayInd(seq_len(prod(dims)), dims) %*% 10^(rev(seq_along(dims)) - 1)), dims)
}

echo <- function(x) {
  fit <- mcmc_sample("model { z ~ dnorm(0, 1); y <- x }", list(x = x), monitor = "y", seed = 1)
  array(as.matrix(fit)[1, ], fit$dims$y)
}

test_that("a matrix and a 3-dimensional array with missing values keep their indices both ways", {
  model <- "model {
    for (i in 1:2) { for (j in 1:3) {
      a[i, j] ~ dnorm(-(10 * i + j), 1)
      for (k in 1:4) { b[i, j, k] ~ dnorm(-(100 * i + 10 * j + k), 1) }
    } }
  }"
  data <- list(a = coded(2, 3), b = coded(2, 3, 4))
  data$a[1, 3] <- data$b[2, 1, 3] <- NA
  data$b[1, 3, 2] <- NaN
  fit <- mcmc_sample(model, data, monitor = c("a", "b"), seed = 1)

  # The server reads these names, so a slip on the way out cannot cancel one on the way in.
  expect_true(all(fit$draws[, , "a[2,1]"] == 21) && all(fit$draws[, , "b[1,2,4]"] == 124))
  expect_mean(fit$draws[, , "a[1,3]"], -13, 1)
  expect_mean(fit$draws[, , "b[2,1,3]"], -213, 1)
  expect_mean(fit$draws[, , "b[1,3,2]"], -132, 1)
  for (name in names(data)) {
    given <- data[[name]]
    expected <- ifelse(is.na(given), -coded(dim(given)), given)
    expect_equal(round(colMeans(mcmc_array(fit, name), dims = 2)), expected)
    # As from rjags, the columns and the summary's rows fill an array in R's order.
    own <- startsWith(fit$summary$variable, name)
    expect_equal(round(fit$summary$mean[own]), as.vector(expected))
    expect_equal(round(unname(colMeans(as.matrix(fit))[own])), as.vector(expected))
  }
  expect_setequal(dimnames(mcmc_sample(model, data, seed = 1)$draws)$variable, c("a[1,3]", "b[2,1,3]", "b[1,3,2]"))
})

test_that("indices past 9 are ordered as numbers", {
  expect_identical(echo(coded(11, 2)), coded(11, 2))
})

test_that("elements that were not monitored are NA in an array", {
  fit <- mcmc_sample(matrix_model, monitor = "a[1, 2]", seed = 1)
  expect_identical(!is.na(mcmc_array(fit, "a")[1, 1, , ]), coded(2, 3) == 12)
  expect_identical(dim(mcmc_array(normal_fit(), "mu")), c(1000L, 4L))
  expect_refusal(mcmc_array(fit, "b"), "no draws of b, only of: a")
})

test_that("factors, logical values, tables and data frames become numbers", {
  expect_identical(as.vector(echo(factor(c("30", "10", "20"), levels = c("20", "none", "30", "10")))), c(3, 4, 1))
  expect_identical(as.vector(echo(c(TRUE, FALSE))), c(1, 0))
  expect_identical(as.vector(echo(table(c(5, 5, 7)))), c(2, 1))
  expect_identical(echo(data.frame(u = 4:6, v = factor(c("b", "a", "b")))), cbind(c(4, 5, 6), c(2, 1, 2)))
})

test_that("the data can be a data frame or an environment", {
  frame <- data.frame(y = normal_data$y, label = letters[1:5])
  expect_warning(fit <- mcmc_sample(normal_model, frame, seed = 1), "does not use label", class = "hastings_warning")
  expect_identical(fit$draws, normal_fit()$draws)
  workspace <- list2env(c(normal_data, list(i = 5L, unrelated = 3, note = 1, dnorm = dnorm)))
  expect_no_warning(fit <- mcmc_sample(paste("# a note\n", normal_model), workspace, seed = 1))
  expect_identical(fit$draws, normal_fit()$draws)
})

secret <- 1234.5
private_data <- list(salary = rep(secret, 5), Y = rep(secret, 5))
line_data <- list(y = c(1, 3, 2), X = c(1, 2, 4))

# Gives the arrays whose values are in the request, having checked that no call holds the secret.
sent <- function(model, data, server = NULL) {
  spy <- function(bytes) expect_length(grepRaw(writeBin(secret, raw(), endian = "little"), bytes, fixed = TRUE), 0)
  package <- asNamespace("hastings")
  suppressMessages(trace("grpc_call", bquote(.(spy)(requests[[1]])), print = FALSE, where = package))
  on.exit(suppressMessages(untrace("grpc_call", where = package)))
  arrays <- Filter(function(entry) !all(is.na(entry$value$values)), new_target(model, data, as_server(server))$data)
  as_utf8(vapply(arrays, function(entry) entry$key, ""))
}

test_that("only the values that a target names are sent", {
  size <- "gr\u00f6\u00dfe.2_b"
  model <- sprintf("# by salary\rmodel { /* not\n Y # */ for (i in 1:2) { y[i] ~ dnorm(%s[i], 1) } }", size)
  others <- list(ward = factor(1:2), ill = TRUE, visits = data.frame(a = 1:2, b = factor(1:2)), grid = coded(2, 3, 4))
  data <- c(structure(list(1:2, 1:2), names = c("y", size)), private_data, others)
  expect_identical(sent(model, data), c("y", size))
  expect_identical(sent(withr::local_tempfile(lines = normal_model), data), "y")
  expect_identical(sent(normal_model, as.data.frame(private_data)), character())
  expect_identical(sent("linear_regression", c(line_data, private_data, others)), c("y", "X"))
  expect_identical(sent("linear_regression", c(line_data["X"], private_data)), "X")
  for (entry in c("conversion(prior_failures=2)", "banana", "normal(0, 1)")) {
    expect_identical(sent(entry, private_data), character())
  }
})

test_that("an entry gets the data that it names but does not declare", {
  expect_identical(sent("linear_regression", c(line_data, private_data, sigma = 1)), c("y", "X", "sigma"))
  folder <- withr::local_tempdir()
  model <- "model { m ~ dnorm(m0, 1); z ~ dnorm(m, 1); for (i in 1:length(y)) { y[i] ~ dnorm(m, w[i]) } }"
  writeLines(model, file.path(folder, "own.bug"))
  server <- local_server("--models", folder)$address
  used <- list(m0 = 1, z = 2, y = 1:2, w = 3:4)
  expect_identical(sent("own", c(used, private_data), server), names(used))
  expect_refusal(mcmc_sample("own", c(used[1:3], list(W = 3:4)), server = server), "did you mean W")
})

test_that("withheld data get their hints, and change no draw", {
  model <- "model { mu ~ dnorm(0, 1); for (i in 1:5) { y[i] ~ dnorm(mu, 4) } }"
  expect_refusal(mcmc_sample(model, private_data), "y is not observed, and the data have Y")
  expect_refusal(mcmc_sample("linear_regression", c(line_data["X"], private_data)), "hold only X, Y, salary")
  expect_warning(fit <- mcmc_sample(normal_model, c(normal_data, private_data), seed = 1), "these data: Y and salary")
  expect_identical(quietly(mcmc_extend(fit, 500))$draws, mcmc_extend(normal_fit(), 500)$draws)
})

test_that("bad data are refused by name", {
  refused <- function(data, pattern) expect_refusal(mcmc_sample(normal_model, data), pattern)
  refused(list(y = c("a", "b")), "data\\$y.*factor\\(\\)")
  refused(list(y = Sys.Date()), "data\\$y.*Date")
  refused(list(y = list(1, 2)), "data\\$y.*list")
  refused(list(y = 1, 2), "element 2 of `data` has no name")
  refused(list(y = 1, y = 2), "has y twice")
  refused(1:3, "must be a named list")
})

test_that("inits can be a list, a list of lists or a function", {
  # Steps this small leave each chain at its start.
  starts <- function(inits, ...) {
    fit <- quietly(mcmc_sample(
      "model { for (i in 1:2) { for (j in 1:3) { a[i, j] ~ dnorm(0, 1e-4) } } }",
      inits = inits, draws = 1, warmup = 0, seed = 1, sampler = mcmc_sampler("metropolis", "normal(0, 1e-9)"), ...
    ))
    round(mcmc_array(fit, "a"))
  }
  a <- coded(2, 3)
  expect_identical(starts(list(a = a))[1, 4, , ], a)
  expect_identical(starts(list(list(a = a), list(a = -a)))[1, , 1, 3], c(13, -13))
  expect_identical(starts(function() list(a = a), chains = 2)[1, , 2, 1], c(21, 21))
  expect_identical(starts(function(chain) list(a = chain * a), chains = 3)[1, , 1, 2], c(12, 24, 36))
  expect_identical(starts(list(a = replace(a, 1, NA)))[1, 1, , ][-1], a[-1])
  expect_refusal(starts(list(list(a = a), list(a = a)), chains = 3), "2 lists for 3 chains")
  expect_warning(normal_fit(inits = list(mu = 1, .RNG.name = "base::Wichmann-Hill", .RNG.seed = 1)), "`seed`")
})
