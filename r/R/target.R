# Models, data and start values, from the forms that rjags takes.

new_target <- function(model, data, server) {
  model <- read_model(model)
  mentioned <- mentioned_names(model$text)
  if (is.environment(data)) {
    if (is.null(mentioned)) refuse("`data` can be an environment only for a model that is text or a file")
    data <- Filter(is_data, mget(mentioned, data, ifnotfound = list(NULL)))
  }
  data <- check_named(data, "data")
  # The server judges unused numbers, as they may be misspelt. It never sees labels and the like.
  idle <- !vapply(data, is_data, NA) & !is.null(mentioned) & !names(data) %in% mentioned
  if (any(idle)) warn(sprintf("the model does not use %s in the data", toString(names(data)[idle])))
  data <- data[!idle]
  named <- if (!is.null(model$text)) words_in(model$text) else if (length(data) > 0) entry_names(model$entry, server)
  # Unused values may be private. The server's warnings and hints need only a name and a shape.
  unused <- !names(data) %in% named & vapply(data, is_data, NA)
  data[unused] <- lapply(data[unused], function(x) is.na(x) * NA)
  new_message(
    "Target",
    text = model$entry,
    model = if (!is.null(model$text)) new_message("Model", text = model$text, name = model$name),
    data = array_entries("Target.DataEntry", data, "data")
  )
}

# Gives a model's `text` and `name`, or the `entry` that names a family or a target in the catalogue.
read_model <- function(model) {
  if (inherits(model, "connection")) model <- readLines(model, warn = FALSE)
  if (!is.character(model) || length(model) == 0 || anyNA(model)) {
    refuse("`model` must be BUGS text, a path, a connection, a catalogue name or a family, not %s", describe(model))
  }
  text <- join_lines(model)
  if (nchar(text, "bytes") < 1000 && utils::file_test("-f", text)) {
    list(text = join_lines(readLines(text, warn = FALSE, encoding = "UTF-8")), name = text)
  } else if (grepl("[{]|.~", text)) {
    list(text = text)
  } else if (grepl("^[^(]*[./\\]", text)) {
    refuse("there is no model file %s", text)
  } else {
    list(entry = text)
  }
}

# Lets through text in an older encoding, whose comments alone are affected.
join_lines <- function(lines) paste(iconv(enc2utf8(lines), "UTF-8", "UTF-8", sub = "?"), collapse = "\n")

# Leaves out comments, the names of functions and the counters of loops, unless they also name variables.
mentioned_names <- function(text) {
  if (is.null(text)) return(NULL)
  code <- gsub("(?s)/[*].*?[*]/|#[^\n]*", " ", text, perl = TRUE)
  counters <- setdiff(matches(code, "[\\w.]+(?=\\s+in\\s)"), matches(code, "[\\w.]+(?=\\s*\\[)"))
  setdiff(matches(code, "(?<![\\w.])[A-Za-z][\\w.]*+(?!\\s*[(])"), counters)
}

# Errs on the side of too many, unlike mentioned_names(), as a name that it missed would lose its values.
words_in <- function(text) matches(text, "#[^\\r\\n]*|(?s:/[*].*?[*]/)|\\p{L}[\\p{L}\\p{Nd}._]*")

matches <- function(text, pattern) unique(regmatches(text, gregexpr(pattern, text, perl = TRUE))[[1]])

# Gives the arrays that an entry may read. A family reads none.
entry_names <- function(text, server) {
  entry <- by_name(grpc_ask(server, "ListTargets", list(raw()))$entries)[[trimws(sub("[(].*", "", text))]]
  as_utf8(c(names(by_name(as.list(entry$data))), entry$optional_data))
}

is_data <- function(x) {
  if (is.data.frame(x)) all(vapply(x, is_data, NA)) else is.numeric(x) || is.logical(x) || is.factor(x)
}

# Gives a list or a data frame as a plain list, less its NULL elements.
check_named <- function(values, argument) {
  if (!is.null(values) && !is.list(values)) refuse("`%s` must be a named list, not %s", argument, describe(values))
  values <- Filter(Negate(is.null), as.list(values))
  labels <- names(values) %||% character(length(values))
  unnamed <- which(is.na(labels) | labels == "")
  if (length(unnamed) > 0) refuse("element %d of `%s` has no name", unnamed[1], argument)
  if (anyDuplicated(labels)) refuse("`%s` has %s twice", argument, labels[anyDuplicated(labels)])
  structure(values, names = labels)
}

array_entries <- function(type, values, argument) {
  lapply(names(values), function(name) {
    new_message(type, key = enc2utf8(name), value = new_array(values[[name]], paste0(argument, "$", name)))
  })
}

# The server wants the last index to run fastest, and NaN for what is missing.
new_array <- function(x, argument) {
  if (!is_data(x)) {
    has_text <- is.character(x) || is.data.frame(x) && any(vapply(x, is.character, NA))
    hint <- if (has_text) ": code its text with factor()" else ""
    refuse("`%s` must hold numbers, logical values or a factor, not be %s%s", argument, describe(x), hint)
  }
  if (is.data.frame(x)) x <- do.call(cbind, unname(as.list(x)))
  values <- as.double(x)
  if (length(dim(x)) > 1) values <- as.vector(aperm(array(values, dim(x))))
  values[is.na(values)] <- NaN
  new_message("Array", dims = unname(dim(x)), values = values)
}

# Whether `inits` has a list for each chain, and not one for them all.
is_list_of_lists <- function(inits) {
  is.list(inits) && length(inits) > 0 && all(vapply(inits, function(x) is.list(x) && !is.data.frame(x), NA))
}

new_starts <- function(inits, chains) {
  if (is.function(inits)) {
    takes_chain <- "chain" %in% names(formals(inits))
    inits <- lapply(seq_len(chains), function(chain) if (takes_chain) inits(chain = chain) else inits())
  } else if (length(inits) == 0) {
    return(NULL)
  } else if (!is_list_of_lists(inits)) {
    inits <- list(inits)
  } else if (length(inits) != chains) {
    refuse("`inits` has %d lists for %d chains", length(inits), chains)
  }
  inits <- lapply(unname(inits), check_named, "inits")
  generator <- c(".RNG.name", ".RNG.seed", ".RNG.state")
  if (any(unlist(lapply(inits, names)) %in% generator)) {
    warn("the .RNG values in `inits` are ignored: `seed` fixes the draws of every chain")
  }
  lapply(inits, function(start) {
    values <- start[!names(start) %in% generator]
    new_message("StartValues", values = array_entries("StartValues.ValuesEntry", values, "inits"))
  })
}

# Lists the server's catalogue and families.
mcmc_targets <- function(server = getOption("hastings.server")) {
  offer <- grpc_ask(as_server(server), "ListTargets", list(raw()))
  listed <- function(messages) toString(names(by_name(messages)))
  catalogue <- message_table(offer$entries, name = "", description = "")
  catalogue$parameters <- vapply(offer$entries, function(entry) listed(entry$parameters), "")
  catalogue$data <- vapply(offer$entries, function(entry) listed(entry$data), "")
  families <- message_table(offer$families, name = "", description = "")
  families$parameters <- vapply(offer$families, function(family) toString(family$parameters), "")
  list(catalogue = catalogue, families = families, rewrites = offer$rewrites)
}
