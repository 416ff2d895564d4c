// Usage: node drive.js PORT TOPIC ROWS
//
// Takes the ksqldb-client package through its calls, and prints what it saw as one JSON object.
const KsqldbClient = require("ksqldb-client");

const [port, topic, rowCount] = process.argv.slice(2);

function checked({ error, data }) {
  if (error) throw new Error(JSON.stringify(error));
  return data;
}

// Calls `start` once the query is open, and closes the query once `count` rows have come.
async function push(client, sql, count, start) {
  const rows = [];
  const steps = [];
  const ended = await client.streamQuery(sql, (data) => {
    if (!data.rows) steps.push(start());
    else if (rows.push(...data.rows) === count)
      steps.push(client.terminatePushQuery(data.metadata.queryId).then(checked));
  });
  checked(ended);
  await Promise.all(steps);
  return rows;
}

async function main() {
  const client = new KsqldbClient({ host: "http://127.0.0.1", port: Number(port) });
  await client.connect();
  const run = async (sql) => checked(await client.executeStatement(sql));
  const seen = {};

  await run(`CREATE STREAM rides (bike STRING KEY, km INT)
             WITH (KAFKA_TOPIC='${topic}', VALUE_FORMAT='JSON', PARTITIONS=1);`);
  await run("CREATE TABLE totals AS SELECT bike, SUM(km) AS km FROM rides GROUP BY bike;");
  seen.streams = (await client.listStreams()).map((stream) => stream.name);

  seen.pushed = await push(client, "SELECT * FROM rides EMIT CHANGES;", 3, async () => {
    for (const [bike, km] of [["a", 1], ["b", 2], ["a", 4]])
      checked(await client.insertInto("rides", { bike, km }));
  });
  await run("FLUSH;");
  seen.pulled = checked(await client.query("SELECT * FROM totals WHERE bike = 'a';")).rows;

  // Far more than one flow-control window or one read of the socket.
  const burst = `SELECT EXPLODE(GENERATE_SERIES(1, km)) AS n, bike FROM rides EMIT CHANGES;`;
  const insertBurst = () => client.insertInto("rides", { bike: "c", km: Number(rowCount) });
  seen.burst = (await push(client, burst, Number(rowCount), insertBurst)).map((row) => row.N);

  seen.refusal = (await client.query("SELECT * FROM nowhere;")).error.error_code;
  await client.disconnect();
  console.log(JSON.stringify(seen));
}

main();
