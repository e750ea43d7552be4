// Checks a file against the schema of HAR 1.2.
import { readFileSync } from 'node:fs';
import { har } from 'har-validator';

await har(JSON.parse(readFileSync(process.argv[2], 'utf8'))).catch((error) => {
  throw new Error(JSON.stringify(error.errors));
});
