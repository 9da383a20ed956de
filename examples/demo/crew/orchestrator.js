// Stands in for a model: it gives the same plan for any goal.
const task = (id, title, acceptance, depends_on = []) => ({
  id,
  title,
  files: [`src/${id}.js`, `test/${id}.test.js`],
  acceptance: [acceptance],
  depends_on,
});

const tasks = [
  task('discount', 'Add discount codes', 'A discounted price is a whole number of cents'),
  task('shipping', 'Add shipping costs', 'Orders of $50 or more ship free'),
  task('money', 'Format amounts of money', 'An amount always has two decimals'),
  task('receipt', 'Print a receipt', 'The total includes discount and shipping', ['discount', 'shipping', 'money']),
];
console.log(JSON.stringify({ tasks, cost_usd: 0 }));
