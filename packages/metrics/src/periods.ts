export const PERIODS = ['day', 'week', 'month'] as const;
export type Period = (typeof PERIODS)[number];

/** The date, in UTC, on which the period starts that holds this time. A week starts on Monday. */
export function startOfPeriod(at: string, period: Period): string {
  const date = new Date(at);
  if (period === 'week') date.setUTCDate(date.getUTCDate() - ((date.getUTCDay() + 6) % 7));
  if (period === 'month') date.setUTCDate(1);
  return date.toISOString().slice(0, 10);
}
