export function dueNotice(loan) {
  return `${loan.book} is due on day ${loan.dueDay}.`;
}
