# Draws in protobuf's wire format. RProtoBuf copies doubles one at a time, which
# is many times slower than the stream. Packed, they are already an R vector's bytes.

# Reads the varint after `at` bytes. Gives its value, and the number of bytes then read.
read_varint <- function(bytes, at) {
  value <- 0
  weight <- 1
  repeat {
    at <- at + 1
    byte <- as.integer(bytes[[at]])
    value <- value + byte %% 128L * weight
    if (byte < 128L) return(c(value, at))
    weight <- weight * 128
  }
}

write_varint <- function(value) {
  if (value < 128) as.raw(value) else c(as.raw(128 + value %% 128), write_varint(value %/% 128))
}

# The tags of SampleResponse.draws; of Draws.chain, iteration, count and values; and of Values.values.
# Those of nested messages and of packed numbers are followed by a length.
draws_tags <- c(draws = 0x12, chain = 0x08, iteration = 0x10, count = 0x18, values = 0x22, size = 0x0a)

# Reads a SampleResponse that holds whole draws and nothing else, with its fields in their usual order.
# Gives NULL for any other, which is left to RProtoBuf.
read_draws <- function(bytes) {
  fields <- ends <- draws_tags
  at <- 0
  for (i in seq_along(draws_tags)) {
    if (at >= length(bytes) || bytes[[at + 1]] != draws_tags[[i]]) return(NULL)
    varint <- read_varint(bytes, at + 1)
    fields[[i]] <- varint[[1]]
    at <- varint[[2]]
    ends[[i]] <- at + varint[[1]]
  }
  if (ends[["draws"]] != length(bytes) || ends[["values"]] != ends[["size"]]) return(NULL)
  connection <- rawConnection(bytes)
  on.exit(close(connection))
  seek(connection, at)
  values <- readBin(connection, "double", fields[["size"]] / 8, endian = "little")
  rest <- readBin(connection, "raw", length(bytes) - ends[["values"]])
  divergent <- if (length(rest) > 0) decode("Draws", rest)$divergent
  c(as.list(fields[c("chain", "iteration", "count")]), list(values = values, divergent = divergent))
}

# Gives the same batch as read_draws(), from a message.
as_batch <- function(draws) {
  c(as.list(draws)[c("chain", "iteration", "count")], list(values = draws$values$values, divergent = draws$divergent))
}

# c() and unlist() would copy a byte at a time.
join_bytes <- function(pieces) {
  if (length(pieces) == 1) return(pieces[[1]])
  connection <- rawConnection(raw(), "w")
  on.exit(close(connection))
  for (piece in pieces) writeBin(piece, connection)
  rawConnectionValue(connection)
}

nest <- function(tag, bytes) join_bytes(list(as.raw(tag), write_varint(length(bytes)), bytes))

# Writes a SummarizeRequest, whose draws have the same tag as a SampleResponse's.
write_draws <- function(chain, values) {
  packed <- nest(draws_tags[["size"]], writeBin(values, raw(), endian = "little"))
  nest(draws_tags[["draws"]], join_bytes(list(encode("Draws", chain = chain), nest(draws_tags[["values"]], packed))))
}
