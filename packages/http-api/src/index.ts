export { openApiDocument } from './openapi.ts';
export type { HttpAddress, HttpOptions, IntakeAnswer, Later, LivePlanner } from './options.ts';
export { type HttpServer, serveHttp } from './serve-http.ts';
export { acceptedSchema, logPageSchema } from './shapes.ts';
