export {QueueError, type QueueErrorCode} from '../data/queue-error.js';
export {FIFOQueue, PaddingFIFOQueue, PriorityQueue, RandomShuffleQueue} from '../queue/kinds.js';
export type {QueueOptions, RandomShuffleQueueOptions} from '../queue/kinds.js';
export type {Queue, QueueElement, WaitOptions} from '../queue/queue.js';
