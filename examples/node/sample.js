// Samples a model, and writes the draws as CSV while they come. The summary goes to standard error.
//
//   node sample.js HOST:PORT MODEL.bug DATA.json [SEED [MONITOR...]]
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { merge } from "@bufbuild/protobuf";
import { ConnectError, createClient } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { SamplerService } from "./gen/hastings/v1/service_pb.js";
import { SampleResponseSchema } from "./gen/hastings/v1/stream_pb.js";

// Nested lists become their dimensions and their values by row. NaN marks a missing one.
function toArray(nested) {
  const dims = [];
  for (let row = nested; Array.isArray(row); row = row[0]) dims.push(row.length);
  return { dims, values: [nested].flat(Infinity).map((value) => value ?? NaN) };
}

// A large event comes in pieces, all but the last marked as continued.
async function* wholeEvents(responses) {
  let whole;
  for await (const piece of responses) {
    if (whole) merge(SampleResponseSchema, whole, piece);
    else whole = piece;
    if (piece.continued) continue;
    yield whole.event;
    whole = undefined;
  }
}

// Waiting for a slow reader pauses the chains too.
async function print(cells) {
  if (!process.stdout.write(cells.join(",") + "\n")) await once(process.stdout, "drain");
}

const [address, name, dataFile, seed, ...monitors] = process.argv.slice(2);
const data = Object.entries(JSON.parse(readFileSync(dataFile, "utf8")));
const client = createClient(SamplerService, createGrpcTransport({ baseUrl: `http://${address}` }));
const responses = client.sample({
  target: {
    kind: { case: "model", value: { name, text: readFileSync(name, "utf8") } },
    data: Object.fromEntries(data.map(([key, nested]) => [key, toArray(nested)])),
  },
  seed: seed && BigInt(seed),
  monitors,
});

try {
  for await (const { case: kind, value } of wholeEvents(responses)) {
    if (kind === "start") {
      await print([".chain", ".iteration", ...value.plan.columns.map((column) => `"${column.name}"`)]);
    } else if (kind === "draws") {
      const { values } = value.values;
      const width = values.length / value.count;
      for (let i = 0; i < value.count; i++) {
        await print([value.chain, value.iteration + BigInt(i), ...values.slice(i * width, (i + 1) * width)]);
      }
    } else if (kind === "summary") {
      for (const v of value.values) console.error(`${v.name}: mean ${v.mean.toPrecision(4)}, sd ${v.sd.toPrecision(3)}`);
      for (const warning of value.warnings) console.error(`Warning: ${warning.message}`);
      if (!value.trustworthy) process.exitCode = 3;
    }
  }
} catch (error) {
  if (!(error instanceof ConnectError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
