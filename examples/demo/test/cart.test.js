import assert from 'node:assert/strict';
import { test } from 'node:test';
import { subtotalCents } from '../src/cart.js';

test('the subtotal counts every item', () => {
  assert.equal(subtotalCents([{ priceCents: 333, quantity: 3 }]), 999);
});
