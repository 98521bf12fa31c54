({app:String} = '' OR app = {app:String})
    AND ({environment:String} = '' OR environment = {environment:String})
    AND ({release:String} = '' OR release = {release:String})
    AND ({device:String} = '' OR toString(device) = {device:String})
