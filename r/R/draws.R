# From batches of draws to arrays of iterations by chains by values, and back.

# The part of a fit that holds the columns of each role.
role_parts <- c(
  monitored = "draws", estimated = "draws", "log-likelihood" = "log_lik", predicted = "predictive", trace = "trace"
)

# Gives each column's `name` and `part`, and the `order` in which R users expect the columns.
read_columns <- function(messages) {
  columns <- message_table(messages, name = "", role = 0L)
  part <- unname(role_parts[enum_names("ColumnRole", columns$role)])
  list(name = columns$name, part = part, order = r_order(columns$name))
}

# Splits names such as a[1,2] into their `variable` and a matrix of their `index`, padded with 0.
parse_names <- function(names) {
  indexed <- grepl("^[^[]+\\[[0-9,]+]$", names)
  subscripts <- strsplit(replace(sub(".*\\[(.*)]", "\\1", names), !indexed, ""), ",", fixed = TRUE)
  rank <- lengths(subscripts)
  index <- matrix(0L, length(names), max(0, rank))
  index[cbind(rep(seq_along(names), rank), sequence(rank))] <- as.integer(unlist(subscripts))
  list(variable = replace(names, indexed, sub("\\[.*", "", names[indexed])), index = index)
}

# The server lists an array's elements by row. In R, as from rjags, the first index runs fastest.
r_order <- function(names) {
  parsed <- parse_names(names)
  indices <- lapply(rev(seq_len(ncol(parsed$index))), function(k) parsed$index[, k])
  do.call(order, c(list(match(parsed$variable, parsed$variable)), indices))
}

batch_rows <- function(batch) batch$iteration:(batch$iteration + batch$count - 1)

batch_matrix <- function(batch) matrix(batch$values, nrow = batch$count, byrow = TRUE)

# Keeps the draws of a batch that are `wanted`.
slice_batch <- function(batch, wanted) {
  list(
    chain = batch$chain, iteration = batch_rows(batch)[wanted][1], count = sum(wanted),
    values = batch$values[rep(wanted, each = length(batch$values) / batch$count)]
  )
}

# Divides batches into the first `length` draws of each chain, and the `surplus` of chains that got further.
cut_batches <- function(batches, length) {
  first <- vapply(batches, `[[`, 0, "iteration")
  last <- first + vapply(batches, `[[`, 0, "count") - 1
  divided <- batches[first <= length & last > length]
  heads <- lapply(divided, function(batch) slice_batch(batch, batch_rows(batch) <= length))
  tails <- lapply(divided, function(batch) slice_batch(batch, batch_rows(batch) > length))
  list(common = c(batches[last <= length], heads), surplus = c(tails, batches[first > length]))
}

# The places in a draw of the columns of one part of a fit.
part_columns <- function(columns, part) columns$order[columns$part[columns$order] %in% part]

# Gathers one part's columns. Gives NULL if it has none.
gather_part <- function(batches, length, chains, columns, part) {
  chosen <- part_columns(columns, part)
  if (length(chosen) == 0) return(NULL)
  whole <- identical(chosen, seq_along(columns$name))
  draws <- array(NA_real_, c(length, chains, length(chosen)))
  for (batch in batches) {
    rows <- if (length(columns$name) == 1) batch$values else batch_matrix(batch)
    draws[batch_rows(batch), batch$chain, ] <- if (whole) rows else rows[, chosen]
  }
  dimnames(draws) <- list(iteration = NULL, chain = NULL, variable = columns$name[chosen])
  draws
}

# Turns a fit's arrays back into batches.
held_batches <- function(fit) {
  state <- attr(fit, "state")
  length <- state$common
  if (!state$keep || length == 0) return(state$surplus)
  common <- lapply(seq_len(fit$chains), function(chain) {
    values <- matrix(NA_real_, length(state$columns$name), length)
    for (part in intersect(role_parts, state$columns$part)) {
      chosen <- part_columns(state$columns, part)
      if (!identical(dim(fit[[part]]), as.integer(c(length, fit$chains, length(chosen))))) {
        refuse("`fit$%s` has been reshaped, so the run cannot be extended", part)
      }
      values[chosen, ] <- t(fit[[part]][, chain, ])
    }
    list(chain = chain, iteration = 1, count = length, values = as.vector(values))
  })
  c(common, state$surplus)
}

# Gives a variable's draws in its own shape: iterations by chains by its dimensions.
mcmc_array <- function(fit, variable) {
  check_fit(fit)
  variable <- check_string(variable)
  known <- character()
  for (draws in fit[unique(role_parts)]) {
    parsed <- parse_names(as.character(dimnames(draws)$variable))
    known <- union(known, parsed$variable)
    chosen <- parsed$variable == variable
    if (any(chosen)) {
      index <- parsed$index[chosen, , drop = FALSE]
      return(shape_draws(draws[, , chosen, drop = FALSE], index[, index[1, ] > 0, drop = FALSE], fit$dims[[variable]]))
    }
  }
  refuse("the fit has no draws of %s, only of: %s", variable, toString(known, width = 200))
}

# Elements that were not monitored, or that the model does not define, are NA.
shape_draws <- function(draws, index, dims) {
  # The server gives no dimensions for log likelihoods and replicates.
  if (length(dims) != ncol(index)) dims <- apply(index, 2, max)
  shaped <- array(NA_real_, c(dim(draws)[1:2], prod(dims)))
  shaped[, , 1 + (index - 1) %*% cumprod(c(1, dims))[seq_along(dims)]] <- draws
  dim(shaped) <- c(dim(draws)[1:2], dims)
  shaped
}
