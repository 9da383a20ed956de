goal: Let a reader renew a loan
contracts:
  - path: .agent/contracts/renewal.md
    content: |
      `renew(loan, today)`, in src/loans.js, leaves its argument as it is and returns one of:

      - `{ renewed: true, loan }`, with a loan that is due 14 days later than before
      - `{ renewed: false, reason: 'late' }`
tasks:
  - id: renew
    title: Renew a loan that isn't late
    files: [src/loans.js, test/loans.test.js]
    reads: [.agent/contracts/renewal.md]
    acceptance: [A loan can be renewed on its due day but not after it]
  - id: notice
    title: Tell the reader how a renewal went
    description: Add renewalNotice(outcome) to src/notices.js. It takes what renew returns.
    files: [src/notices.js, test/notices.test.js]
    reads: [.agent/contracts/renewal.md]
    acceptance: [A renewal gives the new due day, A refusal gives its reason]
  - id: together
    title: Check that the two modules work together
    agent: checker
    role: verifier
    depends_on: [renew, notice]
    acceptance: [Each outcome of renew gives a notice that a reader would understand]
