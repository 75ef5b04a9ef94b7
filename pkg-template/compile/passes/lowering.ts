import type {ExportName, Parameters} from '../../generated/exports.js';
import type {Builder, Node} from '../graph/graph.js';
import type {Sized} from '../raw.js';
import type {Entry} from '../tracing/trace.js';

/** What a lowering knows of its call, beside the arguments. A dry run has checked those. */
export interface Context {
  builder: Builder;
  /** The first result's dtype and shape. */
  result: Sized;
  results: readonly Sized[];
  /** Its entry, if its loose arguments change from run to run. */
  varying: Entry | undefined;
}

/** Each adds the nodes for one export, whose parameters it takes. It gives nothing where the call must stay as it is. */
export type Lowerings = {
  [Name in ExportName]?: (context: Context, ...args: Parameters<Node>[Name]) => Node | Node[] | undefined;
};
