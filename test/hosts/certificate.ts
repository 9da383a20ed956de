import { execFileSync } from 'node:child_process';

/** Writes `NAME.pem` and `NAME.key`: a certificate for these IP addresses that is its own authority. */
export function makeCertificate(name, addresses) {
  const names = `subjectAltName=${addresses.map((address) => `IP:${address}`).join(',')}`;
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', `${name}.key`];
  const subject = ['-subj', '/CN=Crewbus test', '-addext', names];
  execFileSync('openssl', ['req', '-x509', '-days', '2', ...key, ...subject, '-out', `${name}.pem`], { stdio: 'pipe' });
}
