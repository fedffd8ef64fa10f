# A Ray cluster on AWS: a small CPU head, and GPU spot workers that come and go with the work.
# From the repository: ray up cluster.yaml. docs/cluster.md has the rest.
cluster_name: ray-wsd
max_workers: 8
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-west-2
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

docker:
  container_name: ray-wsd
  head_image: rayproject/ray:2.61.0-py311-cpu
  worker_image: rayproject/ray:2.61.0-py311-cu128

head_node_type: head
available_node_types:
  head:
    # The head runs the driver and takes no shards.
    resources: {CPU: 0}
    node_config:
      InstanceType: m6i.xlarge
      BlockDeviceMappings: &disk
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 200, VolumeType: gp3}
  gpu_worker:
    min_workers: 0
    # Jobs read these figures to ask for workers before any is up. Keep them true to the type.
    resources: {CPU: 16, GPU: 1}
    node_config:
      InstanceType: g5.4xlarge
      # Ray's default machine image is old. Add the ImageId of a current Deep Learning AMI in
      # your region, so that its NVIDIA driver can run the container's CUDA.
      InstanceMarketOptions: {MarketType: spot}
      BlockDeviceMappings: *disk
      # Workers need the buckets too. This is the profile that `ray up` makes for the head, with
      # full access to S3 and EC2: better, name one of your own that reaches only your buckets.
      IamInstanceProfile: {Name: ray-autoscaler-v1}

file_mounts:
  ~/ray-wsd: .
rsync_exclude: ["**/.git", "**/.git/**"]
rsync_filter: [.gitignore]

setup_commands:
  - pip install ~/ray-wsd
head_setup_commands: []
worker_setup_commands: []

# The dashboard runs any job that it is sent, so it listens on the head alone.
# `ray dashboard cluster.yaml` reaches it through SSH.
head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; ray start --head --port=6379 --dashboard-host=127.0.0.1
    --disable-usage-stats --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379
