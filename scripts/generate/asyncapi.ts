import { SUBJECTS } from '@crewbus/protocol';

const message = (file: string): object => ({
  contentType: 'application/json',
  payload: { $ref: `./${file}.schema.json` },
});

/** The bus as a submitter sees it. Each action is the planner's. */
export function asyncApiDocument(version: string): object {
  const request = (channel: string, summary: string): object => ({
    action: 'receive',
    summary,
    channel: { $ref: `#/channels/${channel}` },
    reply: { channel: { $ref: '#/channels/inbox' } },
  });
  return {
    asyncapi: '3.0.0',
    info: { title: 'Crewbus', version },
    servers: { local: { host: '127.0.0.1:4222', protocol: 'nats', security: [{ type: 'userPassword' }] } },
    channels: {
      submit: { address: SUBJECTS.submit, messages: { run_request: message('submit') } },
      decide: { address: SUBJECTS.decide, messages: { decision: message('decide') } },
      inbox: { address: null, description: "The request's reply subject", messages: { answer: message('answer') } },
      events: {
        address: SUBJECTS.eventsOf('{run_id}').replace('>', '{type}'),
        parameters: { run_id: { description: "The run's id" }, type: { description: "The event's type" } },
        messages: { event: message('event') },
      },
    },
    operations: {
      submit: request('submit', 'Start a run. A request is answered once it is in the log'),
      decide: request('decide', 'Record a decision. A request is answered once it is in the log'),
      announce: { action: 'send', summary: 'Each event, once it is logged', channel: { $ref: '#/channels/events' } },
    },
  };
}
