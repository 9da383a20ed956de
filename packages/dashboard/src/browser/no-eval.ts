import * as z from 'zod';

// Zod would try to compile its parsers with `new Function`, which the page's policy forbids.
z.config({ jitless: true });
