# gRPC over curl. A call is an HTTP/2 POST whose bodies hold messages, each after a
# zero byte and its length. The status comes in the trailers.

status_codes <- c(
  "OK", "CANCELLED", "UNKNOWN", "INVALID_ARGUMENT", "DEADLINE_EXCEEDED", "NOT_FOUND", "ALREADY_EXISTS",
  "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION", "ABORTED", "OUT_OF_RANGE", "UNIMPLEMENTED",
  "INTERNAL", "UNAVAILABLE", "DATA_LOSS", "UNAUTHENTICATED"
)

# The server sends no larger message.
largest_message <- 4 * 2^20

# Sends the encoded requests, and calls `receive` with each encoded response.
# Leaving early, by an error or an interrupt, cancels the call.
grpc_call <- function(server, method, requests, receive) {
  endpoint <- server %||% private_server()
  frames <- lapply(requests, function(bytes) list(as.raw(0), writeBin(length(bytes), raw(), endian = "big"), bytes))
  body <- join_bytes(unlist(frames, recursive = FALSE))
  status <- exchange(endpoint, method, body, receive)
  if (status$reset) status <- early_refusal(endpoint, method, body) %||% status
  if (status$code != "OK") fail(status$code, name_argument(status$message))
}

# The server begins a refusal with the request's field, which some arguments are not named after.
field_arguments <- c(
  target = "model", starts = "inits", monitors = "monitor", summaries = "summarise",
  estimates = "estimate", marginals = "marginal"
)

name_argument <- function(message) {
  field <- sub(": .*", "", message)
  if (field %in% names(field_arguments)) sub(field, field_arguments[[field]], message, fixed = TRUE) else message
}

# If the server refuses a call before it has all been sent, libcurl 7.88 reports a reset and drops
# the reason. A call with no body, or with only its length, is refused for the same reason, in time.
early_refusal <- function(endpoint, method, body) {
  for (opening in list(NULL, body[1:5])) {
    status <- exchange(endpoint, method, opening, identity)
    if (!status$reset && status$code %in% c("UNAUTHENTICATED", "UNAVAILABLE", "RESOURCE_EXHAUSTED")) return(status)
  }
}

exchange <- function(endpoint, method, body, receive) {
  handle <- new_handle(endpoint, body)
  connection <- curl::curl(paste0(endpoint$url, "/hastings.v1.SamplerService/", method), handle = handle)
  on.exit(close(connection))
  # A blocking read can wait a second on the socket for data that libcurl already has.
  open(connection, "rbfs", blocking = FALSE)
  longest_pause <- if (length(body) > 2^20) 0.0005 else 0.005 # each poll sends a little more
  repeat {
    outcome <- tryCatch(read_message(connection, longest_pause), error = transport_failure)
    if (!is.raw(outcome)) break
    receive(outcome)
  }
  read_status(curl::handle_data(handle), endpoint, outcome %||% "the stream ended early")
}

# Gives curl's words. R's own time limit is no fault of the connection.
transport_failure <- function(error) {
  limits <- gettext(c("reached elapsed time limit", "reached CPU time limit"), domain = "R")
  if (conditionMessage(error) %in% limits) stop(error)
  conditionMessage(error)
}

# Makes a call that has one response.
grpc_ask <- function(server, method, requests) {
  response <- NULL
  grpc_call(server, method, requests, function(bytes) response <<- bytes)
  decode(paste0(method, "Response"), response)
}

new_handle <- function(endpoint, body) {
  handle <- curl::new_handle(
    customrequest = "POST", http_version = 5L, # HTTP/2 with prior knowledge
    followlocation = FALSE, noproxy = "*", connecttimeout = 10, low_speed_time = 0, tcp_keepalive = TRUE,
    upload_buffersize = 2^21,
    # libcurl 7.88 fails on the second use of such a connection.
    fresh_connect = TRUE, forbid_reuse = TRUE
  )
  curl::handle_setopt(handle, .list = c(endpoint$options, if (!is.null(body)) list(postfields = body)))
  headers <- list("content-type" = "application/grpc", te = "trailers")
  curl::handle_setheaders(handle, .list = c(headers, endpoint$headers))
}

# Gives the next message, or NULL if there is no whole one.
read_message <- function(connection, longest_pause) {
  prefix <- read_bytes(connection, 5, longest_pause)
  if (is.null(prefix)) return(NULL)
  size <- sum(as.integer(prefix) * 256^(4:0))
  if (size > largest_message) stop("what came is not from a Hastings server")
  read_bytes(connection, size, longest_pause)
}

# Gives so many bytes, or NULL if the stream ends first.
read_bytes <- function(connection, size, longest_pause) {
  pieces <- list()
  pause <- 0.0001
  while (size > 0) {
    piece <- readBin(connection, "raw", size)
    if (length(piece) > 0) {
      pieces[[length(pieces) + 1]] <- piece
      size <- size - length(piece)
    } else if (isIncomplete(connection)) {
      Sys.sleep(pause)
      pause <- min(1.5 * pause, longest_pause)
    } else {
      return(NULL)
    }
  }
  join_bytes(pieces)
}

# With no status in the trailers, `cause` says what broke.
read_status <- function(response, endpoint, cause) {
  lines <- strsplit(rawToChar(response$headers), "\r\n", fixed = TRUE)[[1]]
  trailer <- function(name) trimws(sub("^[^:]*:", "", lines[startsWith(lines, paste0(name, ":"))]))
  number <- trailer("grpc-status")
  if (length(number) == 0) {
    if (response$status_code >= 300) cause <- paste("HTTP status", response$status_code)
    reset <- response$status_code == 0 && grepl("HTTP/2", cause, fixed = TRUE)
    return(list(code = "UNAVAILABLE", message = sprintf("no answer from %s: %s", endpoint$name, cause), reset = reset))
  }
  message <- as_utf8(utils::URLdecode(c(trailer("grpc-message"), "")[1]))
  list(code = status_codes[match(number[1], 0:16, nomatch = 3)], message = message, reset = FALSE)
}
