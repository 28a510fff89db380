# What the task thinks of the state with this stamp.
std_msgs/Header header
float64 value  # earned since the previous message
bool done      # the episode is over
bool success   # the task is achieved
