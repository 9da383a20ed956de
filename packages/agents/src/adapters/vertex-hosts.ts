/** Google Cloud's model API, and the host that gives out its tokens. */
export function vertexHosts(region: string | undefined): string[] {
  const api = 'aiplatform.googleapis.com';
  return ['oauth2.googleapis.com', api, ...(region ? [`${region}-${api}`] : [])];
}
