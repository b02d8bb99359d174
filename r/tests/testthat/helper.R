# With a normal prior of precision 0.25 and 5 observations of precision 4, mu is normal.
normal_model <- "model {
  mu ~ dnorm(0, 0.25)
  for (i in 1:length(y)) { y[i] ~ dnorm(mu, 4) }
}"
normal_data <- list(y = c(1.2, 0.7, 2.1, 1.6, 0.9))
normal_precision <- 0.25 + 5 * 4
normal_mean <- 4 * sum(normal_data$y) / normal_precision

matrix_model <- "model { for (i in 1:2) { for (j in 1:3) { a[i, j] ~ dnorm(0, 1) } } }"

normal_fit <- function(...) mcmc_sample(normal_model, normal_data, seed = 1, ...)

# Short runs are rightly warned of.
quietly <- function(code) suppressWarnings(code, classes = "hastings_warning")

# For draws that are independent.
expect_mean <- function(draws, mean, sd) expect_lt(abs(mean(draws) - mean), 4.5 * sd / sqrt(length(draws)))

expect_refusal <- function(code, pattern, status = "INVALID_ARGUMENT") {
  error <- expect_error(code, pattern, class = "hastings_error")
  expect_identical(error$code, status)
}

wait_until <- function(condition) {
  deadline <- Sys.time() + 60
  while (!isTRUE(condition())) {
    if (Sys.time() > deadline) stop("waited a minute in vain")
    Sys.sleep(0.02)
  }
}

# Starts a server on loopback for the length of a test. Gives its process and its address.
local_server <- function(..., listen = "127.0.0.1:0", frame = parent.frame()) {
  log <- withr::local_tempfile(.local_envir = frame)
  process <- processx::process$new("hastings-server", c("--listen", listen, ...), stderr = log)
  withr::defer(process$kill(), frame)
  address <- function() {
    lines <- readLines(log, warn = FALSE)
    if (!process$is_alive()) stop(paste(lines, collapse = "\n"))
    sub("address=", "", regmatches(lines, regexpr("address=\\S+", lines)))
  }
  wait_until(function() length(address()) > 0)
  list(process = process, address = address()[1])
}

# Starts another R, whose output is read a line at a time.
local_r <- function(code, frame = parent.frame()) {
  script <- withr::local_tempfile(.local_envir = frame)
  writeLines(deparse(substitute(code)), script)
  libraries <- paste(.libPaths(), collapse = .Platform$path.sep)
  process <- processx::process$new(
    file.path(R.home("bin"), "Rscript"), script,
    stdout = "|", stderr = "2>&1", env = c("current", R_LIBS = libraries, R_TESTS = "")
  )
  withr::defer(process$kill(), frame)
  process
}

next_line <- function(process) {
  line <- character()
  wait_until(function() length(line <<- process$read_output_lines(1)) > 0 || !process$is_incomplete_output())
  trimws(line)
}
