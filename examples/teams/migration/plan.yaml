goal: Count fines in cents, not dollars
tasks:
  - id: design
    title: Decide the new interface of src/fines.js
    role: architect
    reads: [src/fines.js, docs/fines.md]
  - id: code
    title: Count fines in cents
    depends_on: [design]
    files: [src/fines.js, test/fines.test.js]
    acceptance: [Every fine is the same amount of money as before]
  - id: docs
    title: Document fines in cents
    depends_on: [design]
    files: [docs/]
    acceptance: [A caller of the old function learns what to change]
