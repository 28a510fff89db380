# One action, in the profile's action space: rad/s by joint, or the tool's m/s.
# All zeros hands the arm back.
std_msgs/Header header  # the stamp of the observation that this answers
float64[] values
