package when

import _ "time/tzdata" // a container may have no zones of its own, while macOS always has
