// tfjs-node's `dist/io/node_http`.
import {io} from '@tensorflow/tfjs';

/** A handler that loads a model from `url`, or saves one there. */
export const nodeHTTPRequest = (url: string, requestInit?: RequestInit, weightPathPrefix?: string): io.IOHandler =>
  io.http(url, {requestInit, weightPathPrefix});
