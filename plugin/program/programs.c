#include "program/programs.h"

#define TOOL (SERIAL_BY_DEFAULT | ANY_FOLDER)
#define GREEDY (GREEDY_BY_DEFAULT | ANY_FOLDER)

const char plain_thread_flags[] =
    "--threads -threads --thread --nthreads -nthreads --num-threads --num_threads "
    "-num_threads --n-threads --n_threads --numThreads --thread-count";

const char plain_core_flags[] =
    "-cpus --nprocs --n_procs --n-procs --cpus --cpu --cores --ncpus --ncpu --ncores --n-cpus --n_cpus --n-cores --n_cores "
    "--num-cpus --num_cpus --num-cores --num_cores";

const char plain_worker_flags[] =
    "--workers --num-workers --num_workers --n-workers --n_workers --nworkers --n-jobs --n_jobs --processes";

/* An option with one of these in its name may start workers of its own. */
const char worker_hints[] =
    "worker proc job cpu core thread parallel pool node host rank mpi slurm cluster distrib partition queue multi";

const char thread_variables[] =
    "OMP_NUM_THREADS MKL_NUM_THREADS OPENBLAS_NUM_THREADS BLIS_NUM_THREADS JULIA_NUM_THREADS";

const struct program known_programs[] = {
    {"export declare typeset local readonly unset read mapfile readarray getopts let shift set cd pushd popd wait "
     "exit return break continue true false : test [ eval source . module ml alias echo printf seq nproc expr sleep pwd which "
     "scontrol",
     ROLE_BUILTIN, 0, NULL, NULL},

    {"cat cp mv rm mkdir rmdir ln ls date hostname touch chmod chown chgrp head tail tee wc cut tr sed awk gawk "
     "grep egrep fgrep uniq paste basename dirname realpath readlink mktemp whoami id uname uptime df du free "
     "lscpu ps top kill pkill killall ulimit umask trap shopt type hash history jobs disown unalias printenv stat "
     "file diff cmp bc rev shuf tac nl column getent sync clear tar zcat rsync scp wget curl git svn mail "
     "sendmail ldd nvidia-smi rocm-smi vmstat iostat ifconfig ip lfs dos2unix envsubst jq yes sbatch squeue sacct "
     "sstat sinfo scancel sbcast seff conda mamba micromamba activate deactivate virtualenv workon pip pip3 pyenv spack "
     "find sort setenv lmod install generate_pbs_nodefile tensorboard watch mlflow:server mlflow:ui singularity:pull apptainer:pull",
     ROLE_HOUSEKEEPING, 0, NULL, NULL},
    {"unzip zip gzip gunzip bzip2 bunzip2 md5sum sha1sum sha256sum sha512sum tabix bedtools vcftools seqtk prodigal "
     "bwa:index samtools:faidx samtools:dict samtools:mpileup gmx:grompp gmx:editconf gmx:pdb2gmx gmx:solvate gmx:genion "
     "gmx:trjconv gmx:energy gmx:make_ndx",
     ROLE_SERIAL, 0, NULL, NULL},

    {"bwa bwa-mem2 fastqc fasterq-dump", ROLE_THREADED, TOOL | AT_MOST, "-t --threads", NULL},
    {"bwa:mem bwa:aln bwa-mem2:mem kallisto", ROLE_THREADED, TOOL, "-t --threads", NULL},
    {"bowtie bowtie2 hisat2 stringtie tophat cufflinks", ROLE_THREADED, TOOL, "-p --threads --num-threads",
     NULL},
    {"kraken kraken2 bowtie2-build", ROLE_THREADED, TOOL, "--threads", NULL},
    {"mafft", ROLE_THREADED, TOOL, "--thread", NULL},
    {"STAR", ROLE_THREADED, TOOL, "--runThreadN", NULL},
    {"blastn blastp blastx tblastn tblastx psiblast", ROLE_THREADED, TOOL, "-num_threads", NULL},
    {"featureCounts", ROLE_THREADED, TOOL, "-T", NULL},
    {"samtools bgzip", ROLE_THREADED, TOOL | ONE_MORE | AT_MOST, "-@ --threads", NULL},
    {"bcftools", ROLE_THREADED, TOOL | ONE_MORE | AT_MOST, "--threads", NULL},
    {"cutadapt", ROLE_THREADED, TOOL, "-j --cores", NULL},
    {"fastp", ROLE_THREADED, ANY_FOLDER, "-w --thread", NULL},
    {"busco", ROLE_THREADED, ANY_FOLDER, "-c --cpu", NULL},
    {"Trinity", ROLE_THREADED, ANY_FOLDER | MAY_SPREAD, "--CPU", NULL},
    {"minimap2 flye spades.py metaspades.py quast.py racon unicycler sambamba mosdepth jellyfish orthofinder",
     ROLE_THREADED, ANY_FOLDER, "-t --threads", NULL},
    {"hmmsearch hmmscan jackhmmer", ROLE_THREADED, ANY_FOLDER | ONE_MORE, "--cpu", NULL},
    {"trimmomatic", ROLE_THREADED, ANY_FOLDER, "-threads", NULL},
    {"iqtree", ROLE_THREADED, TOOL, "-nt -T", NULL},
    {"salmon diamond", ROLE_THREADED, GREEDY, "-p --threads", NULL},
    {"megahit", ROLE_THREADED, GREEDY, "-t --num-cpu-threads", NULL},
    {"plink mmseqs", ROLE_THREADED, GREEDY, "--threads", NULL},
    {"fmriprep mriqc qsiprep", ROLE_THREADED, GREEDY, "--nprocs --n_procs --nthreads --n_cpus --n-cpus",
     NULL},
    {"cellranger", ROLE_THREADED, GREEDY | MAY_SPREAD, "--localcores", NULL},
    {"pigz pbzip2", ROLE_THREADED, GREEDY, "-p --processes", NULL},
    {"unpigz pigz:-d pigz:-dc", ROLE_THREADED, GREEDY | AT_MOST, "-p --processes", NULL},
    {"xz zstd", ROLE_THREADED, GREEDY | AT_MOST, "-T --threads", NULL},
    {"lmp lammps", ROLE_THREADED, ANY_FOLDER | FAMILY, "omp t", NULL}, /* -pk omp 4, -k on t 4 */
    {"namd", ROLE_THREADED, ANY_FOLDER | MAY_SPREAD, "+p +ppn", NULL},
    {"gmx:mdrun mdrun", ROLE_THREADED, GREEDY | FAMILY, "-ntomp", "-ntmpi"},
    {"dask:worker dask-worker", ROLE_THREADED, GREEDY | MAY_SPREAD, "--nthreads", "--nworkers --nprocs"},

    {"make gmake", ROLE_BUILD, SERIAL_BY_DEFAULT, "-j --jobs", NULL},
    {"cmake", ROLE_BUILD, SERIAL_BY_DEFAULT, "-j --parallel", NULL},
    {"ninja cargo spack:install", ROLE_BUILD, GREEDY_BY_DEFAULT, "-j --jobs", NULL},
    {"gcc g++ cc c++ gfortran clang clang++ icc icpc ifort icx ifx nvcc mpicc mpicxx mpic++ mpiCC mpif90 mpifort "
     "mpiicc mpiifort ftn CC javac",
     ROLE_HOUSEKEEPING, 0, NULL, NULL},

    {"python ipython pypy", ROLE_INTERPRETER, ANY_FOLDER, NULL, "-W -X"},
    {"Rscript R", ROLE_INTERPRETER, ANY_FOLDER, NULL, NULL},
    {"julia", ROLE_INTERPRETER, ANY_FOLDER, "-t --threads",
     "-t --threads -p --procs -J --sysimage -L --load"},
    {"perl ruby java node matlab octave", ROLE_INTERPRETER, ANY_FOLDER, NULL, NULL},
    {"bash sh dash", ROLE_SHELL, 0, NULL, "-o -O"},

    {"time", ROLE_WRAPPER, 0, NULL, "-f -o --format --output"},
    {"nohup exec command builtin setsid unbuffer xvfb-run valgrind poetry:run pipenv:run uv:run pixi:run",
     ROLE_WRAPPER, 0, NULL, NULL},
    {"env", ROLE_WRAPPER, 0, NULL, "-u -C --unset --chdir"},
    {"nice ionice stdbuf", ROLE_WRAPPER, 0, NULL, "-n -c -i -o -e"},
    {"timeout", ROLE_WRAPPER, TAKES_OPERAND, NULL, "-s -k --signal --kill-after"},
    {"taskset", ROLE_WRAPPER, TAKES_OPERAND, NULL, NULL},
    {"numactl", ROLE_WRAPPER, 0, NULL,
     "-i -m -N -C -p --interleave --membind --cpunodebind --physcpubind --preferred"},
    {"perf:stat perf:record strace nsys:profile", ROLE_WRAPPER, 0, NULL, "-e -o -r -t -F --output --trace"},
    {"conda:run mamba:run micromamba:run", ROLE_WRAPPER, ANY_FOLDER, NULL, "-n -p --name --prefix --cwd"},
    {"singularity:exec apptainer:exec singularity:run apptainer:run", ROLE_WRAPPER,
     ANY_FOLDER | TAKES_OPERAND | CONTAINER, NULL,
     "-B --bind -H --home -W --workdir --pwd --cwd -o --overlay --env --env-file -S --scratch --mount --app --no-mount"},

    {"parallel env_parallel", ROLE_PARALLEL, ANY_FOLDER, "-j -P --jobs --max-procs",
     "-a -C -d -E -I -L -n -N -S --arg-file --colsep --delay --joblog --results --workdir --wd --env --tmpdir "
     "--timeout --retries --halt --max-args --max-lines --header --tagstring --memfree --load --block --sshlogin "
     "--sshloginfile --slf --ssh --sshdelay --nice --basefile --return --delimiter --rpl --termseq"},
    {"xargs", ROLE_XARGS, 0, "-P --max-procs", "-a -d -E -I -L -n -s --arg-file --delimiter --max-args"},

    {"srun", ROLE_SRUN, ANY_FOLDER, NULL, NULL},
    {"mpirun mpiexec orterun prterun mpiexecjl", ROLE_MPIRUN, ANY_FOLDER | FAMILY, "-np -n --np --n -c",
     "-x -H -f -host -hosts --host -hostfile --hostfile -machinefile --machinefile -rf --rankfile --app -configfile "
     "-map-by --map-by -bind-to --bind-to -rank-by --rank-by -wdir --wdir -wd --prefix -prefix -bootstrap -launcher "
     "-iface -envlist -genvlist --output-filename -output-filename -binding --cpu-set --cpu-list -cpu-bind --cpu-bind"},
    {"ibrun aprun mpprun ccc_mprun jsrun lrun mpirun_rsh prun oshrun upcxx-run cafrun", ROLE_LAUNCHER,
     ANY_FOLDER, "-n -np", NULL},

    {"torchrun accelerate deepspeed horovodrun", ROLE_SPREADER, ANY_FOLDER | USES_THREAD_VARIABLES, NULL,
     NULL},
    {"snakemake", ROLE_SPREADER, ANY_FOLDER, "--cores -c",
     "--cluster --cluster-sync --drmaa --slurm --executor -e --profile --workflow-profile -n -np"},
    {"ssh pdsh clush pssh mpssh dsh rsh nodeset charmrun ray dask dask-mpi "
     "dask-scheduler dask-ssh ipcluster spark-submit start-all.sh nextflow cromwell toil canu orca g09 g16 "
     "molpro qchem abaqus fluent comsol ansys cfx5solve starccm+ runParallel foamJob paramrun launcher glost_launch "
     "hq flux salloc trim_galore gatk",
     ROLE_SPREADER, ANY_FOLDER, NULL, NULL},
};

const size_t known_program_count = COUNT_OF(known_programs);
