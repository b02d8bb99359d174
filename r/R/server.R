# Where calls go: to a server that the user names, or to a private one.

# Describes a running server, and how to prove who is calling.
hastings_server <- function(address, token = NULL, tls = NULL, ca = NULL, certificate = NULL, key = NULL) {
  if (!is_string(address) || !grepl("^(\\[[0-9A-Fa-f:.]+]|[[:alnum:]._-]+):[0-9]{1,5}$", address)) {
    refuse("a server's address must be \"HOST:PORT\", not %s", describe(address))
  }
  if (isFALSE(check_flag(tls))) {
    if (length(c(ca, certificate, key)) > 0) refuse("`ca`, `certificate` and `key` need TLS, but `tls` is FALSE")
    files <- list()
  } else {
    files <- tls_files(ca %||% setting("TLS_CA"), certificate %||% setting("TLS_CERT"), key %||% setting("TLS_KEY"))
  }
  # Anything but a plain no asks for TLS, so that a slip does not turn it off.
  tls <- tls %||% (length(files) > 0 || !tolower(setting("TLS") %||% "0") %in% c("0", "f", "false"))
  new_server(address, token %||% token_from_environment(), tls, files)
}

new_server <- function(address, token, tls = FALSE, options = list(), name = address) {
  url <- paste0(if (tls) "https://" else "http://", address)
  server <- list(name = name, url = url, options = options, headers = authorisation(token, address, tls))
  structure(server, class = "hastings_server")
}

# The environment variables are those of the hastings command.
setting <- function(name) {
  value <- Sys.getenv(paste0("HASTINGS_", name))
  if (value != "") value
}

token_from_environment <- function() {
  file <- check_file(setting("TOKEN_FILE"), "HASTINGS_TOKEN_FILE")
  if (is.null(file)) setting("TOKEN") %||% "" else scan(file, "", n = 1, quote = "", comment.char = "#", quiet = TRUE)
}

# Gives libcurl's options.
tls_files <- function(ca, certificate, key) {
  if (is.null(certificate) != is.null(key)) refuse("give both `certificate` and `key`, or neither")
  files <- Filter(length, list(cainfo = check_file(ca), sslcert = check_file(certificate), sslkey = check_file(key)))
  # Otherwise libcurl would trust the system's folder of authorities as well.
  if (!is.null(ca)) files["capath"] <- list(NULL)
  files
}

loopback_address <- "^(localhost|127([.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])){3}|\\[::1]):"

authorisation <- function(token, address, tls) {
  if (!is_string(token) || grepl("[^!-~]", trimws(token), perl = TRUE)) {
    refuse("`token` must be one string of printable ASCII, with no spaces")
  }
  token <- trimws(token)
  if (token == "") return(NULL)
  if (!tls && !grepl(loopback_address, tolower(address))) {
    refuse("a token is not sent without TLS to %s, which is not a loopback address", address)
  }
  list(authorization = paste("Bearer", token))
}

print.hastings_server <- function(x, ...) {
  cat("A Hastings server at ", x$url, if (!is.null(x$headers)) ", with a token", "\n", sep = "")
  invisible(x)
}

# NULL stands for the private server.
as_server <- function(server) {
  if (is.null(server) || inherits(server, "hastings_server")) server else hastings_server(server)
}

private <- new.env()

# Gives the session's private server, started if need be. It admits only the token that it
# prints, and ends when its standard input closes, which happens however R ends.
private_server <- function() {
  # A forked R shares its parent's server, but cannot ask after the process.
  if (is.null(private$process) || private$owner == Sys.getpid() && !private$process$is_alive()) {
    list2env(start_private_server(), private)
  }
  private$server
}

start_private_server <- function() {
  program <- Sys.which("hastings-server")
  if (program == "") {
    fail("FAILED_PRECONDITION", "hastings-server is not on the PATH: add its folder, or give a `server`")
  }
  log <- tempfile("hastings-server-", tempdir(check = TRUE), ".log")
  process <- processx::process$new(program, "--private", stdin = "|", stdout = "|", stderr = log)
  line <- character()
  deadline <- Sys.time() + 60
  while (length(line) == 0 && process$is_incomplete_output() && Sys.time() < deadline) {
    process$poll_io(200)
    line <- process$read_output_lines(1)
  }
  if (length(line) == 0) {
    process$kill()
    fail("FAILED_PRECONDITION", join_lines(c(paste(program, "did not start."), readLines(log, warn = FALSE))))
  }
  words <- strsplit(line, " ", fixed = TRUE)[[1]]
  list(process = process, server = new_server(words[1], words[2], name = "the private server"), owner = Sys.getpid())
}
