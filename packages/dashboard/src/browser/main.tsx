import './no-eval.ts';
import { render } from 'preact';
import { type OfflineRecord, RECORD_ELEMENT } from '../record.ts';
import { App } from './app.tsx';
import { ServedApp } from './served-app.tsx';
import { offlineSource } from './source/offline-source.ts';

const root = document.getElementById('app') ?? document.body;
const embedded = document.getElementById(RECORD_ELEMENT)?.textContent;
const record = embedded ? (JSON.parse(embedded) as OfflineRecord) : null;

render(record ? <App source={offlineSource(record)} onlyRun={record.events[0]?.run_id} /> : <ServedApp />, root);
