export function subtotalCents(items) {
  return items.reduce((sum, { priceCents, quantity }) => sum + priceCents * quantity, 0);
}
