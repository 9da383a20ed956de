import assert from 'node:assert/strict';
import { test } from 'node:test';
import { daysLate, lend } from '../src/loans.js';

test('a loan is late after two weeks', () => {
  const loan = lend('Emma', 100);
  assert.equal(daysLate(loan, 114), 0);
  assert.equal(daysLate(loan, 115), 1);
});
