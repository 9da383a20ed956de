/** The record can't give what was asked of it. The message says why. */
export class AuditError extends Error {}

/** A file or a folder that the user named can't be used. */
export class AuditInputError extends Error {}

/** The file is an export, but not a sound one. */
export class DamagedExportError extends AuditError {
  constructor(file: string, fault: string) {
    super(`the export ${file} is damaged: ${fault}`);
  }
}
