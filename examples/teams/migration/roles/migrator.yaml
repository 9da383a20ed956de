name: migrator
cli: claude
system_prompt: You move code from one representation to another without changing what its callers see.
output_schema:
  changed_files: [string] # filled from the diff
  impact_note: string
