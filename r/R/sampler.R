# Samplers and Gibbs blocks. They are held encoded, so that they can be saved.

# Chooses a sampler and its settings.
mcmc_sampler <- function(method = "auto", proposal = NULL, form = "auto", centre = NULL, matrix = NULL,
                         envelope_constant = NULL, log_envelope_constant = NULL, transform = FALSE, tune = FALSE,
                         target_acceptance = NULL, slice_width = NULL, max_tree_depth = NULL, metric = "auto") {
  if (!is.null(envelope_constant) && !is.null(log_envelope_constant)) {
    refuse("give `envelope_constant` or `log_envelope_constant`, not both")
  }
  encoded <- encode(
    "Sampler",
    method = enum_number("Method", method, "auto"),
    proposal = if (!is.null(proposal)) new_message("Distribution", text = check_string(proposal)),
    form = enum_number("Form", form, "auto"),
    centre = check_numbers(centre),
    matrix = check_numbers(if (is.matrix(matrix)) t(matrix) else matrix, "matrix"),
    envelope_constant = check_number(envelope_constant),
    log_envelope_constant = check_number(log_envelope_constant),
    transform = check_flag(transform),
    tune = check_flag(tune),
    target_acceptance = check_number(target_acceptance),
    slice_width = check_number(slice_width),
    max_tree_depth = check_count(max_tree_depth),
    metric = enum_number("Metric", metric, "auto")
  )
  structure(encoded, class = "hastings_sampler")
}

# Names unknowns that Gibbs sampling updates together.
mcmc_block <- function(values, sampler = "auto") {
  structure(encode("Block", values = check_strings(values), sampler = new_sampler(sampler)), class = "hastings_block")
}

print.hastings_sampler <- function(x, ...) print_encoded("Sampler", x)

print.hastings_block <- function(x, ...) print_encoded("Block", x)

print_encoded <- function(type, x) {
  cat("<", type, ">\n", as.character(decode(type, unclass(x))), sep = "")
  invisible(x)
}

new_sampler <- function(sampler) {
  if (inherits(sampler, "hastings_sampler")) {
    decode("Sampler", unclass(sampler))
  } else {
    new_message("Sampler", method = enum_number("Method", sampler, "auto"))
  }
}

new_blocks <- function(blocks) {
  if (inherits(blocks, "hastings_block")) blocks <- list(blocks)
  lapply(unname(blocks), function(block) {
    if (is.character(block)) block <- mcmc_block(block)
    if (!inherits(block, "hastings_block")) {
      refuse("each of `blocks` must be names or come from mcmc_block(), not be %s", describe(block))
    }
    decode("Block", unclass(block))
  })
}
