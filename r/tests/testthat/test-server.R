token <- "0123456789abcdef0123"

# Makes a self-signed certificate, which is its own authority.
local_certificate <- function(name, frame = parent.frame()) {
  skip_if(Sys.which("openssl") == "", "openssl is not installed")
  folder <- withr::local_tempdir(.local_envir = frame)
  files <- list(certificate = file.path(folder, "certificate.pem"), key = file.path(folder, "key.pem"))
  processx::run("openssl", c(
    "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-subj", "/CN=test",
    "-addext", paste0("subjectAltName=", name), "-out", files$certificate, "-keyout", files$key
  ))
  files
}

test_that("the private server is reused, and admits no one else", {
  normal_fit()
  first <- private$process$get_pid()
  normal_fit()
  expect_identical(private$process$get_pid(), first)
  stranger <- hastings_server(sub("http://", "", private$server$url), token = "")
  expect_refusal(normal_fit(server = stranger), "token", "UNAUTHENTICATED")
})

test_that("the private server ends with R, even if R is killed", {
  skip_on_os("windows")
  session <- local_r({
    hastings::mcmc_targets()
    cat(hastings:::private$process$get_pid(), "\n")
    Sys.sleep(120)
  })
  server <- ps::ps_handle(as.integer(next_line(session)))
  running <- function() isTRUE(try(ps::ps_status(server), TRUE) %in% c("running", "sleeping", "disk_sleep"))
  expect_true(running())
  session$signal(tools::SIGKILL)
  expect_no_error(wait_until(Negate(running)))
})

test_that("forked sessions share the private server", {
  skip_on_os("windows")
  expected <- normal_fit()$draws
  forked <- parallel::mclapply(1:2, function(i) list(normal_fit()$draws, private$process$get_pid()), mc.cores = 2)
  expect_identical(forked, rep(list(list(expected, private$process$get_pid())), 2))
  expect_true(private$process$is_alive())
})

test_that("a private server that cannot start says why", {
  withr::with_envvar(c(HASTINGS_SERVER_MAX_CHAINS = "many"), {
    expect_refusal(start_private_server(), "did not start.*many", "FAILED_PRECONDITION")
  })
  withr::with_envvar(c(PATH = tempdir()), expect_refusal(start_private_server(), "PATH", "FAILED_PRECONDITION"))
})

test_that("TLS and tokens work, and a wrong token or authority does not", {
  withr::local_options(hastings.patience = 0)
  own <- local_certificate("IP:127.0.0.1")
  token_file <- withr::local_tempfile(lines = c("# for the tests", token))
  address <- local_server("--tls-cert", own$certificate, "--tls-key", own$key, "--token-file", token_file)$address
  fit_at <- function(..., at = address) normal_fit(server = hastings_server(at, ...))

  fit <- fit_at(token = token, ca = own$certificate)
  expect_identical(fit$draws, normal_fit()$draws)
  expect_length(grepRaw(token, serialize(fit, NULL), fixed = TRUE), 0)
  withr::with_envvar(c(HASTINGS_TOKEN_FILE = token_file, HASTINGS_TLS_CA = own$certificate), {
    expect_identical(normal_fit(server = address)$draws, fit$draws)
  })
  expect_refusal(fit_at(token = "wrong", ca = own$certificate), "token", "UNAUTHENTICATED")
  expect_refusal(fit_at(token = token, tls = TRUE), "certificate", "UNAVAILABLE")
  misnamed <- sub("127.0.0.1", "localhost", address, fixed = TRUE)
  expect_refusal(fit_at(token = token, ca = own$certificate, at = misnamed), "name", "UNAVAILABLE")
  expect_refusal(fit_at(token = token), "no answer", "UNAVAILABLE")
})

test_that("a client certificate is presented", {
  withr::local_options(hastings.patience = 0)
  own <- local_certificate("IP:127.0.0.1")
  caller <- local_certificate("DNS:caller")
  flags <- c("--tls-cert", own$certificate, "--tls-key", own$key, "--client-ca", caller$certificate)
  address <- local_server(flags)$address
  server <- hastings_server(address, ca = own$certificate, certificate = caller$certificate, key = caller$key)
  expect_identical(normal_fit(server = server)$draws, normal_fit()$draws)
  expect_error(normal_fit(server = hastings_server(address, ca = own$certificate)), class = "hastings_error")
})

# These only describe servers, and call none.
test_that("a token stays off the network unless there is TLS, and off the screen", {
  for (address in c("example.invalid:1", "127.0.0.1.example.invalid:1", "127.0.0.999:1")) {
    expect_refusal(hastings_server(address, token), "not sent without TLS")
  }
  expect_output(print(hastings_server("example.invalid:1", token, tls = TRUE)), "^[^2]*https[^2]*with a token$")
  url_with <- function(setting) withr::with_envvar(c(HASTINGS_TLS = setting), hastings_server("localhost:1")$url)
  expect_identical(sub(":.*", "", c(url_with("yes"), url_with("False"), url_with(""))), c("https", "http", "http"))
  expect_refusal(hastings_server("localhost:1", "two\r\nlines"), "printable")
  expect_refusal(hastings_server("http://localhost:1"), "HOST:PORT")
  expect_refusal(hastings_server("localhost:1", ca = "missing.pem"), "`ca`.*missing.pem")
})
