export { Bus, type BusAddress } from './bus.ts';
export { QUEUES } from './queues.ts';
export { findNatsServer } from './server/find-server.ts';
export { localServerConfig, urlInServerLog } from './server/local-config.ts';
export { JobHolder } from './service/job-holder.ts';
export { createLogger, type Logger } from './service/logger.ts';
export { runService, type ServiceContext, type ServiceNotice } from './service/run-service.ts';
