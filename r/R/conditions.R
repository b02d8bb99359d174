# Errors and warnings, and the checks on arguments that protobuf would silently convert.

fail <- function(code, message) {
  stop(errorCondition(message, code = code, class = "hastings_error"))
}

refuse <- function(format, ...) fail("INVALID_ARGUMENT", sprintf(format, ...))

warn <- function(message, kind = "input", grave = FALSE) {
  warning(warningCondition(message, kind = kind, grave = grave, class = "hastings_warning"))
}

describe <- function(x) {
  if (is.null(x) || is.atomic(x) && !is.object(x) && length(x) <= 4) {
    deparse1(as.vector(x), control = NULL)
  } else {
    sprintf("a %s of length %d", class(x)[1], length(x))
  }
}

is_string <- function(x) is.character(x) && length(x) == 1 && !is.na(x)

is_number <- function(x) is.numeric(x) && length(x) == 1 && is.finite(x)

# Makes a check that gives back its argument, ready for RProtoBuf. NULL always passes.
checker <- function(wanted, passes, convert = identity) {
  function(x, argument = deparse(substitute(x))) {
    if (is.null(x)) return(NULL)
    if (!passes(x)) refuse("`%s` must be %s, not %s", argument, wanted, describe(x))
    convert(x)
  }
}

whole_checker <- function(least, most, most_in_words) {
  checker(
    sprintf("a whole number from %d to %s", least, most_in_words),
    function(x) is_number(x) && x == round(x) && x >= least && x <= most,
    as.double
  )
}

check_count <- whole_checker(1, 2^31 - 1, "2^31 - 1")
check_steps <- whole_checker(0, 2^31 - 1, "2^31 - 1")
check_seed <- whole_checker(0, 2^53 - 1, "2^53 - 1")
check_number <- checker("a number", is_number, as.double)
check_seconds <- checker("a positive number of seconds", function(x) is_number(x) && x > 0 && x < 1e9, as.double)
check_numbers <- checker("numbers", function(x) is.numeric(x) && !anyNA(x), as.double)
check_flag <- checker("TRUE or FALSE", function(x) isTRUE(x) || isFALSE(x))
check_string <- checker("a string", is_string, enc2utf8)
check_strings <- checker("a character vector", function(x) is.character(x) && !anyNA(x), enc2utf8)
check_function <- checker("a function", is.function)
check_file <- checker("the path of a file", function(x) is_string(x) && utils::file_test("-f", x), normalizePath)

check_fit <- function(fit) {
  if (!inherits(fit, "hastings_fit")) refuse("`fit` must come from mcmc_sample(), not be %s", describe(fit))
}

`%||%` <- function(x, otherwise) if (is.null(x)) otherwise else x
