# What a person sees: a fit, and progress towards it.

endings <- c(
  draws = "", ess = " They have the ESS asked for.", cap = " They are short of the ESS, at the cap on draws.",
  "gave-up" = " The ESS asked for is out of reach.", time = " The time budget is spent.",
  cancelled = " The run was stopped.", broken = " The stream broke."
)

print.hastings_fit <- function(x, rows = 30, ...) {
  rows <- check_number(min(rows, .Machine$integer.max), "rows")
  state <- attr(x, "state")
  draws <- counted(if (any(state$received > 0)) state$common else min(x$status$draws), "draw")
  say(sprintf("%s of %s, from seed %.0f.%s", counted(x$chains, "chain"), draws, x$seed, endings[x$reason]))
  print_statistics(x$summary, rows)
  print_statistics(x$estimates, rows)
  remarks <- c(
    if (!is.null(x$criteria)) {
      figures <- as.list(x$criteria[c("dic", "dic_penalty", "waic", "waic_penalty", "waic_se")])
      do.call(sprintf, c("DIC %.1f, with penalty %.1f. WAIC %.1f, with penalty %.1f and standard error %.1f.", figures))
    },
    if (!is.null(x$status$divergent)) {
      sprintf("NUTS had %s.", counted(sum(x$status$divergent, na.rm = TRUE), "divergence"))
    },
    sprintf("Warning: %s", x$warnings$message),
    if (!x$trustworthy) "These draws are not to be trusted."
  )
  if (length(remarks) > 0) say(c("", remarks))
  invisible(x)
}

say <- function(paragraphs) writeLines(strwrap(paragraphs, exdent = 2))

with_commas <- function(n) formatC(n, format = "f", digits = 0, big.mark = ",")

counted <- function(n, noun) paste0(with_commas(n), " ", noun, if (n != 1) "s")

print_statistics <- function(table, rows) {
  if (NROW(table) == 0) return()
  shown <- utils::head(table, rows)
  located <- c("sd", grep("^q", names(shown), value = TRUE))
  text <- cbind(
    mean = format_near(shown$mean, shown$sd / 100), mcse = format_near(shown$mcse_mean, shown$mcse_mean / 10),
    do.call(cbind, lapply(shown[located], format_near, shown$sd / 100)),
    rhat = format_near(shown$rhat, 0.001),
    ess_bulk = format_near(shown$ess_bulk, 1), ess_tail = format_near(shown$ess_tail, 1)
  )
  rownames(text) <- shown$variable
  cat("\n")
  print(text, quote = FALSE, right = TRUE)
  if (nrow(table) > rows) say(sprintf("... and %s: see summary().", counted(nrow(table) - rows, "more value")))
}

# Writes each number down to the first digit of its `unit`.
format_near <- function(x, unit) {
  place <- floor(log10(rep_len(unit, length(x))))
  known <- is.finite(place) & is.finite(x)
  plain <- known & place >= -7 & abs(x) < 1e9
  text <- sprintf("%.6g", x)
  text[plain] <- sub("^-([0.]*)$", "\\1", sprintf("%.*f", as.integer(pmax(0, -place[plain])), x[plain]))
  far <- known & !plain
  text[far] <- sprintf("%.*e", as.integer(pmin(15, pmax(0, floor(log10(abs(x[far]))) - place[far]))), x[far])
  replace(text, is.na(x), "-")
}

new_progress <- function(rule) list2env(list(rule = rule, width = 0))

show_progress <- function(progress, diagnostics) {
  if (is.null(progress)) return()
  status <- message_table(diagnostics$status, warmup = 0, sampling = NA, draws = 0)
  rule <- progress$rule
  line <- if (!all(status$sampling)) {
    sprintf("Warming up: %s", counted(min(status$warmup[!status$sampling]), "step"))
  } else {
    goal <- if (is.null(rule$ess) && !is.null(rule$draws)) paste(" of", with_commas(rule$draws)) else ""
    mixing <- describe_mixing(diagnostics, rule$ess)
    sprintf("Sampling: %s%s draws a chain%s", with_commas(min(status$draws)), goal, mixing)
  }
  write_progress(progress, line)
}

# With many values, reading them all would hold up the draws.
describe_mixing <- function(diagnostics, goal) {
  if (RProtoBuf::size(diagnostics, "values") > 2000) return("")
  values <- message_table(diagnostics$values, rhat = 0, ess_bulk = 0)
  values <- values[is.finite(values$rhat + values$ess_bulk), ]
  if (nrow(values) == 0) return("")
  goal <- if (is.null(goal)) "" else paste(" of", with_commas(goal))
  sprintf(", ESS about %s%s, R-hat %.2f", with_commas(min(values$ess_bulk)), goal, max(values$rhat))
}

write_progress <- function(progress, line) {
  cat("\r", formatC(line, width = -progress$width), sep = "", file = stderr())
  progress$width <- nchar(line)
}

clear_progress <- function(progress) {
  if (is.null(progress) || progress$width == 0) return()
  write_progress(progress, "")
  cat("\r", file = stderr())
}
