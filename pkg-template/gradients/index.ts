export * from './custom.js';
export {grad, grads, valueAndGrad, valueAndGrads, variableGrads} from './grad.js';
export * from './jacobian.js';
