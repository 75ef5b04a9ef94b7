// What the sample app does with each entry, however it has loaded them.
export async function use({own, npy, tfjs, backend}) {
  own.setThreadsCount(2);
  await own.ready();
  const grid = own.broadcastTo(own.tensor([1, 2, 3]), [200000, 3]);
  const reloaded = npy.loadNpy(npy.saveNpy(grid.sum(0)));
  backend.setThreadsCount(2);
  await tfjs.setBackend('tilewise');
  return {
    chained: reloaded.add(1).arraySync(),
    namespace: own.linalg.bandPart(own.ones([2, 2]), 0, 0).arraySync(),
    seeded: own.randomUniform([2], 0, 1, 'float32', 7).size,
    backend: [tfjs.getBackend(), tfjs.matMul([[1, 2]], [[3], [4]]).arraySync()],
    threads: [own.getThreadsCount(), backend.getThreadsCount()],
  };
}
