/** What the library prints when it runs an op again without its workers, or when one of them stops between ops. */
export const LOST_WORKER = /^tilewise: lost a worker/;
