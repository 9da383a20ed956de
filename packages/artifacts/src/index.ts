export { ArtifactStore, DamagedArtifactError } from './artifact-store.ts';
export { writeFileWhole } from './write-file-whole.ts';
