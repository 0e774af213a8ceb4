/* What Python's packages can do without being asked by name, and the names that ask for more. */
#include "program/python/python.h"

const struct able python_packages[] = {
    {SERIAL,
     "os sys argparse re json math collections __future__ typing logging pathlib shutil glob copy itertools "
     "functools warnings pickle csv abc array ast atexit base64 binascii bisect builtins bz2 calendar cmath "
     "codecs configparser contextlib contextvars dataclasses decimal difflib enum errno faulthandler filecmp "
     "fileinput fnmatch fractions gc getopt getpass gettext graphlib gzip hashlib heapq hmac html inspect io "
     "keyword linecache locale lzma marshal mimetypes mmap numbers operator optparse pdb platform posixpath "
     "pprint cProfile pstats pwd grp queue reprlib resource shelve shlex signal stat statistics string struct "
     "tarfile textwrap timeit tomllib traceback tracemalloc types unicodedata weakref xml zipfile zlib zoneinfo "
     "cPickle StringIO cStringIO ConfigParser Queue "
     "multiprocessing concurrent joblib multiprocess billiard tqdm yaml ruamel toml tomli click absl fire typer "
     "docopt six attr attrs pydantic typing_extensions packaging dateutil pytz tabulate termcolor colorama rich "
     "loguru natsort more_itertools toolz sortedcontainers easydict munch addict yacs omegaconf dotenv dill "
     "cloudpickle simplejson ujson orjson jsonlines msgpack lxml bs4 regex unidecode jinja2 openpyxl xlrd "
     "xlsxwriter progressbar psutil humanize mpmath sympy Bio pyfaidx pyfasta vcf intervaltree Levenshtein "
     "editdistance PIL ipdb"},
    {VARIES, "time datetime"},
    {VARIES | IS_RANDOM, "random secrets"},
    {VARIES | READS_RANK, "tempfile uuid fcntl filelock sqlite3"},
    {CAN_BLAS, "numpy h5py netCDF4 cftime nibabel matplotlib pylab mpl_toolkits networkx shapely pyproj "
               "imageio soundfile einops"},
    {WHOLE_NODE,
     "scipy pandas sklearn skimage cv2 statsmodels seaborn plotly bokeh altair plotnine astropy healpy xarray zarr "
     "tables pyarrow polars duckdb numexpr bottleneck numba geopandas rasterio fiona osgeo cartopy pysam "
     "cyvcf2 pyBigWig allel anndata nilearn dipy SimpleITK mne librosa nltk gensim rdkit mdtraj MDAnalysis "
     "igraph umap hdbscan imblearn lmfit iminuit emcee corner dynesty uncertainties pint patsy cvxpy "
     "tifffile imgaug albumentations pycocotools trimesh pywt uproot awkward msprime tskit dendropy ete3 "
     "threadpoolctl sentencepiece tokenizers sacrebleu tensorboardX"},
    {PARALLEL, "threading _thread asyncio pathos pebble mpire p_tqdm pandarallel"},
    {ONE_DEVICE,
     "torch torchvision torchaudio torchtext torchmetrics torchinfo torchsummary torch_geometric "
     "torch_scatter torch_sparse torch_cluster timm kornia ogb dgl monai gpytorch safetensors lpips "
     "segmentation_models_pytorch efficientnet_pytorch torchdiffeq transformers diffusers peft "
     "cupy tensorflow keras tensorflow_probability tensorflow_addons tensorflow_datasets tensorboard "
     "xgboost lightgbm"},
    {ALL_DEVICES, "jax jaxlib flax optax haiku numpyro catboost faiss openmm"},
    {ONE_DEVICE | READS_RANK | KNOWS_RANKS, "lightning pytorch_lightning"},
    {WHOLE_NODE | READS_RANK | READS_INDEX | OFTEN_LOCAL, "datasets"},
    /* These may be handed their work by a server. */
    {WHOLE_NODE | READS_RANK | READS_INDEX, "wandb mlflow optuna requests urllib huggingface_hub"},
    {RUNS_COMMANDS, "subprocess commands sh plumbum pexpect ctypes cffi nipype snakemake"},
    {DISTRIBUTED, "accelerate deepspeed horovod fairscale megatron colossalai schwimmbad petsc4py"},
    {DISTRIBUTED | IS_MPI, "mpi4py"},
    {DISTRIBUTED | MADE_TO_SPREAD,
     "dask distributed dask_jobqueue dask_mpi ray parsl submitit ipyparallel pyspark scoop paramiko fabric"},
    {0}};

const struct able python_names[] = {
    {RUNS_COMMANDS, "system popen fork forkpty execv execve execvp execvpe execl execlp spawnl spawnv "
                    "posix_spawn create_subprocess_exec create_subprocess_shell Applications"},
    {ANYTHING | IF_BARE, "exec eval execfile"},
    {ANYTHING | IF_BARE | IF_UNKEYED, "__import__"},
    {ANYTHING | AS_KEYWORD, "trust_remote_code cpp_extension hub load_library load_op_library"},
    {PARALLEL | IF_UNEXPLAINED, "Pool ProcessPoolExecutor Parallel Process DataLoader set_num_threads"},
    {PARALLEL, "ThreadPool ThreadPoolExecutor InterpreterPoolExecutor Thread process_map thread_map "
               "parallel_backend parallel_config register_parallel_backend threadpool_limits prange"},
    {STARTS_WORK | AS_KEYWORD, "workers n_jobs num_workers num_proc nthread num_threads"},
    {ALL_DEVICES | AS_KEYWORD,
     "DataParallel data_parallel multi_gpu_model device_map device_ids device_count MirroredStrategy "
     "CentralStorageStrategy parallelize pipeline Device list_logical_devices"},
    {GPU_FOR_RANK | READS_RANK | KNOWS_RANKS | CAN_REACH_NODES,
     "DistributedDataParallel init_process_group FullyShardedDataParallel"},
    {GPU_FOR_RANK | READS_RANK | KNOWS_RANKS | CAN_REACH_NODES | CAN_MPI, "distributed"},
    {DISTRIBUTED,
     "distribute MultiWorkerMirroredStrategy ClusterSpec TrainingArguments Seq2SeqTrainingArguments "
     "HfArgumentParser LightningCLI"},
    {ALL_DEVICES | READS_RANK | KNOWS_RANKS | CAN_REACH_NODES | CAN_MPI | IF_UNEXPLAINED, "Trainer Fabric"},
    {CAN_GPU | NAMES_DEVICE, "cuda set_device"},
    {NAMES_DEVICE, "to device"},
    {READS_ANY_VARIABLE | IF_UNKEYED, "environ getenv"},
    {READS_ANY_VARIABLE, "environb expandvars"},
    {READS_RANK | KNOWS_RANKS | VARIES, "getpid getppid gethostname uname"},
    {READS_RANK | VARIES, "sched_getaffinity current_process urandom"},
    {READS_RANK | VARIES | IF_CALLED, "node"},
    /* Copies can share out work by what is already on the disk. */
    {READS_RANK | VARIES | IF_CALLED, "rename O_EXCL flock lockf"},
    {VARIES, "exists isfile is_file"},
    {IS_RANDOM, "random default_rng"},
    {IS_SEEDED, "seed manual_seed seed_everything set_seed"},
    {0}};
