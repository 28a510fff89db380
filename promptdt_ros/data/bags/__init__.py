"""Reading rosbags of every kind, and writing the recorder's."""
