# The API's messages, through RProtoBuf.

descriptor <- function(type) RProtoBuf::P(paste0("hastings.v1.", type))

# Makes a message, leaving out the fields that are NULL or empty.
new_message <- function(.type, ...) {
  fields <- list(...)
  do.call(RProtoBuf::new, c(descriptor(.type), fields[lengths(fields) > 0]))
}

# Joining two encodings merges their messages.
encode <- function(.type, ...) {
  message <- new_message(.type, ...) # made first, as a generic would reword its errors
  RProtoBuf::serialize(message, NULL)
}

decode <- function(type, bytes) RProtoBuf::read(descriptor(type), bytes)

duration <- function(seconds) {
  if (!is.null(seconds)) new_message("Duration", seconds = floor(seconds), nanos = as.integer(seconds %% 1 * 1e9))
}

# An enumeration's numbers, named as users write them: METHOD_RANDOM_WALK is "random-walk".
enum_values <- function(type) {
  values <- unlist(as.list(descriptor(type)))
  prefix <- sub("UNSPECIFIED$", "", names(values)[1])
  names(values) <- chartr("_", "-", tolower(substring(names(values), nchar(prefix) + 1)))
  values
}

enum_names <- function(type, numbers) {
  values <- enum_values(type)
  names(values)[match(numbers, values)]
}

# Gives the number of a user's choice. The enumeration's zero is called `default`.
enum_number <- function(type, choice, default, argument = deparse(substitute(choice))) {
  values <- enum_values(type)
  names(values)[1] <- default
  if (!is_string(choice) || !choice %in% names(values)) {
    refuse("`%s` must be one of %s, not %s", argument, toString(dQuote(names(values), FALSE)), describe(choice))
  }
  values[[choice]]
}

# Makes a data frame with a row for each message. The arguments give the type of each field wanted.
message_table <- function(.messages, ...) {
  types <- list(...)
  rows <- lapply(.messages, as.list)
  list2DF(Map(function(field, type) as_utf8(vapply(rows, `[[`, type, field)), names(types), types))
}

by_name <- function(messages) structure(messages, names = vapply(messages, `[[`, "", "name"))

# RProtoBuf does not mark its strings.
as_utf8 <- function(x) {
  if (is.character(x)) Encoding(x) <- "UTF-8"
  x
}
