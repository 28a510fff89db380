# Who commands the arm.
string IDLE=idle
string TELEOP=teleop
string POLICY=policy
string RETURNING=returning
string STOPPED=stopped
string DISARMED=disarmed

std_msgs/Header header
string state
string reason  # why the arm is stopped or disarmed, or which limit holds it back
float64 speed_scale
