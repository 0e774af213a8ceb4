import argparse, os, sys, click, torch, a
import lightning as L
from multiprocessing import *
from joblib import Parallel, delayed
from . import a as b
class A(B):
    n = 3
    def __init__(self, n=2, *r, **k):
        super().__init__()
        self.n = min(n, int(os.cpu_count() * 0.5))
    @property
    def size(self): return self.n
@click.command()
@click.option("-n", default=2)
def main(n):
    global g
    p = argparse.ArgumentParser(parents=[])
    p.add_argument("x", nargs="?")
    p.add_argument("--workers", type=int, default=len(os.sched_getaffinity(0)))
    p.add_subparsers(dest="d").add_parser("9").set_defaults(k=1)
    args, _ = p.parse_known_args(sys.argv[1:])
    try:
        g = int(os.environ.get("N", "4".split(",")[0])) // 2
    except KeyError:
        exit(1)
    for i in range(g):
        if i: continue
        Process(target=main).start()
    with Pool(A(**vars(args)).size) as pool:
        pool.map(lambda x: x @ x, [y for y in {"a": 1} if y])
    Parallel(-1)(delayed(main)(x) for x in (1, 2))
    net.to(torch.device(f"cuda:{args.workers}" if torch.cuda.is_available() else "cuda:%d" % 1))
    torch.multiprocessing.spawn(main, (1,), 2)
    L.Trainer(devices=[0, 1], num_nodes=2).fit(A())
    match n:
        case [q, *_]: yield q
main()
