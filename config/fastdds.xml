<?xml version="1.0" encoding="UTF-8"?>
<!-- What the nodes and commands tell Fast DDS, unless FASTRTPS_DEFAULT_PROFILES_FILE is set. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="promptdt_ros" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <!-- On a busy computer a new process misses the others' one greeting, and waits for their
               next announcement. The stock period is 3 s. -->
          <leaseAnnouncement><sec>0</sec><nanosec>500000000</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
      <!-- A graph's discovery overflows the stock buffer, and what is lost is resent 1 s later. -->
      <listenSocketBufferSize>2097152</listenSocketBufferSize>
    </rtps>
  </participant>
</profiles>
